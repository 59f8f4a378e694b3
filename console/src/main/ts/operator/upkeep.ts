import type { DamagedObject, Job } from "../api/types";
import type { Visit } from "../shell/visit";
import { type Child, h } from "../ui/dom";
import { bytes, count, name, time, words } from "../ui/format";
import { live, type Live } from "../ui/live";
import { failure } from "../ui/notices";
import { pagedTable, table } from "../ui/table";
import { badge, button, heading, note, progress, row } from "../ui/widgets";

const TONES = { running: "warn", done: "good", failed: "bad" } as const;

export function upkeepPage({ operator, signal }: Visit): Child[] {
  const damaged = live(
    () => Promise.all([operator.damaged(), operator.damagedBlobs()]),
    ([page, blobs]) => [
      pagedTable<DamagedObject>(
        {
          label: "Damaged objects",
          empty:
            blobs.length > 0
              ? "Run a scrub to find the objects that need the blobs below."
              : "No object is known to be damaged.",
          columns: [
            {
              title: "Key",
              cell: (it) =>
                h("div", {}, name(it.key), it.versionId && note(`Version ${it.versionId}`)),
            },
            { title: "Bucket", cell: (it) => name(it.bucket) },
            { title: "Tenant", cell: (it) => name(it.tenant) },
            { title: "What to do", cell: (it) => name(it.remedy) },
          ],
        },
        page,
      ),
      blobs.length > 0 &&
        table<string>(
          {
            label: "Damaged blobs",
            empty: "",
            columns: [{ title: "Damaged or missing blob", cell: name }],
          },
          blobs,
        ),
    ],
  );

  let lastScrub: string | undefined;
  const jobs: Live = live(
    () => Promise.all([operator.jobs(), operator.isCollectionOn()]),
    ([list, collectionOn]) => {
      const scrub = list.find((it) => it.kind === "scrub")?.updated;
      if (scrub !== lastScrub) void damaged.reload();
      lastScrub = scrub;
      return [
        !collectionOn &&
          failure(
            "Collection is off, as it is after a restore. Turn it on with hapax admin collection on.",
          ),
        table<Job>(
          {
            label: "Jobs",
            empty: "No job has run yet.",
            columns: [
              { title: "Job", cell: (it) => h("span", { className: "unbroken" }, titleOf(it)) },
              { title: "Started", cell: (it) => time(it.started) },
              { title: "State", cell: (it) => badge(it.state, TONES[it.state]) },
              { title: "Outcome", cell: outcomeOf },
              {
                title: "Actions",
                kind: "actions",
                cell: (it) =>
                  it.state === "running" &&
                  row(
                    button("Cancel", () => operator.cancelJob(it.id).then(jobs.reload), {
                      about: titleOf(it),
                    }),
                  ),
              },
            ],
          },
          list,
        ),
      ];
    },
    { everyMillis: 1000, until: signal },
  );

  const start = (kind: "gc" | "scrub") => () => operator.startJob(kind).then(jobs.reload);
  return [
    heading(
      "Upkeep",
      button("Run collection", start("gc"), { look: "primary" }),
      button("Run scrub", start("scrub")),
    ),
    note(
      "Collection gives back the space of what was deleted, after the grace period. A scrub reads everything and names what is damaged. Both run while tenants work.",
    ),
    h("h2", {}, "Damaged objects"),
    damaged.element,
    h("h2", {}, "Jobs"),
    jobs.element,
  ];
}

function titleOf({ kind, id }: Job): string {
  return `${kind === "gc" ? "collection" : kind} ${id}`;
}

function outcomeOf(job: Job): Child {
  if (job.state === "failed") return job.error;
  if (job.progress) {
    const { phase, done, total } = job.progress;
    return row(
      progress(`Progress of ${titleOf(job)}`, done, total),
      total > 0 ? `${phase}: ${count(done)} of ${count(total)}` : phase,
    );
  }
  const figures = Object.entries(job.figures).flatMap(([field, value]) =>
    typeof value === "number" && value !== 0
      ? `${words(field)}: ${/bytes/i.test(field) ? bytes(value) : count(value)}`
      : [],
  );
  return figures.length > 0 && h("span", { className: "note" }, figures.join(", "));
}
