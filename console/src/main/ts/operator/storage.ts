import type { Sample } from "../api/types";
import { linkTo, type Visit } from "../shell/visit";
import { type Child, fill, h } from "../ui/dom";
import { bytes, count, time } from "../ui/format";
import { live } from "../ui/live";
import { failure } from "../ui/notices";
import { table } from "../ui/table";
import { heading, note, tiles } from "../ui/widgets";
import { savings, sizeChart } from "./size-chart";

const SPANS = { hour: "Hour", day: "Day", month: "Month", year: "Year" };

export function storagePage({ operator, query, signal }: Visit): Child[] {
  const span = query.get("span") ?? "day";
  const figures = h("div");
  const details = h("details", {}, h("summary", {}, "As a table"), figures);

  const content = live(
    () => Promise.all([operator.stats(), operator.history(span)]),
    ([stats, samples]) => {
      const now = { ...stats, time: new Date().toISOString() };
      fill(figures, sampleTable([...samples, now].reverse()));
      return [
        stats.damagedSegments > 0 &&
          failure(
            `Damaged segments: ${count(stats.damagedSegments)}.`,
            h("a", { href: linkTo("upkeep") }, "See which objects"),
          ),
        tiles(
          ["Logical", bytes(stats.logicalBytes), `objects: ${count(stats.objects)}`],
          [
            "Saved by deduplication",
            bytes(savings(stats).deduplication),
            ratio(stats.logicalBytes, stats.uncompressedBytes),
          ],
          [
            "Saved by compression",
            bytes(savings(stats).compression),
            ratio(stats.uncompressedBytes, stats.storedBytes),
          ],
          [
            "Stored",
            bytes(stats.storedBytes),
            ratio(stats.logicalBytes, stats.storedBytes, " in all"),
          ],
        ),
        sizeChart(samples, now),
      ];
    },
    { everyMillis: 10_000, until: signal },
  );

  const spans = Object.entries(SPANS).map(([it, label]) =>
    h(
      "a",
      { href: linkTo("storage", { span: it }), ariaCurrent: it === span ? "true" : null },
      label,
    ),
  );
  return [
    heading("Storage", h("nav", { className: "tabs", ariaLabel: "Span" }, ...spans)),
    content.element,
    note("Deleted data counts as stored until it is collected."),
    details,
  ];
}

function ratio(before: number, after: number, suffix = ""): Child {
  return after > 0 && before >= after && `${(before / after).toFixed(1)} to 1${suffix}`;
}

function sampleTable(samples: Sample[]): HTMLElement {
  return table<Sample>(
    {
      label: "Sizes over time",
      empty: "",
      columns: [
        { title: "Time", cell: (it) => time(it.time) },
        { title: "Logical", kind: "number", cell: (it) => bytes(it.logicalBytes) },
        { title: "Deduplication", kind: "number", cell: (it) => bytes(savings(it).deduplication) },
        { title: "Compression", kind: "number", cell: (it) => bytes(savings(it).compression) },
        { title: "Stored", kind: "number", cell: (it) => bytes(it.storedBytes) },
      ],
    },
    samples,
  );
}
