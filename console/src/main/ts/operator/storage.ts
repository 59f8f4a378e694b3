import type { Sample, Stats } from "../api/types";
import { linkTo, type Visit } from "../shell/visit";
import { type Child, fill, h } from "../ui/dom";
import { bytes, count, time } from "../ui/format";
import { live } from "../ui/live";
import { failure } from "../ui/notices";
import { table } from "../ui/table";
import { type Fact, heading, note, tiles } from "../ui/widgets";
import { savings } from "./savings";
import { sizeChart } from "./size-chart";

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
        ...sizeTiles(stats),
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
    note("Both rows of figures have the same sum. Deleted data is stored until it is collected."),
    details,
  ];
}

/** What there is to store, and then where it went. */
function sizeTiles(stats: Stats): HTMLElement[] {
  const { total, other, deduplication, deltas, compression } = savings(stats);
  const deduplicated = total - deduplication;
  const parts: Fact[] = [
    ["Logical", bytes(stats.logicalBytes), `objects: ${count(stats.objects)}`],
    ["Awaiting collection", bytes(stats.deletedBytes), "deleted since the last cycle"],
  ];
  if (stats.uploadBytes > 0) parts.push(["Unfinished uploads", bytes(stats.uploadBytes)]);
  if (other > 0)
    parts.push(["Other", bytes(other), "overhead, and deleted data that a cycle kept"]);
  return [
    tiles(...parts),
    tiles(
      ["Saved by deduplication", bytes(deduplication), ratio(total, deduplicated)],
      ["Saved by deltas", bytes(deltas), ratio(deduplicated, stats.uncompressedBytes)],
      [
        "Saved by compression",
        bytes(compression),
        ratio(stats.uncompressedBytes, stats.storedBytes),
      ],
      ["Stored", bytes(stats.storedBytes), ratio(total, stats.storedBytes, " in all")],
    ),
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
        { title: "Awaiting collection", kind: "number", cell: (it) => bytes(it.deletedBytes) },
        { title: "Unfinished uploads", kind: "number", cell: (it) => bytes(it.uploadBytes) },
        { title: "Other", kind: "number", cell: (it) => bytes(savings(it).other) },
        { title: "Deduplication", kind: "number", cell: (it) => bytes(savings(it).deduplication) },
        { title: "Deltas", kind: "number", cell: (it) => bytes(savings(it).deltas) },
        { title: "Compression", kind: "number", cell: (it) => bytes(savings(it).compression) },
        { title: "Stored", kind: "number", cell: (it) => bytes(it.storedBytes) },
      ],
    },
    samples,
  );
}
