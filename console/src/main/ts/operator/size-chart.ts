import type { Sample } from "../api/types";
import { fill, h, svg } from "../ui/dom";
import { bytes, time } from "../ui/format";
import { savings } from "./savings";

const GRID_LINES = 4;

/** Stacks the savings on what is stored. The legend has the figures of the sample under the pointer. */
export function sizeChart(samples: Sample[], now: Sample): HTMLElement {
  const all = [...samples, now];
  const start = Date.parse((samples[0] ?? now).time);
  const length = Math.max(1, Date.parse(now.time) - start);
  const top = roundUp(Math.max(...all.map((it) => savings(it).total)));
  const x = (it: Sample): number =>
    it === now ? 100 : Math.min(100, (100 * (Date.parse(it.time) - start)) / length);
  const points = (size: (it: Sample) => number): string => {
    const y = (it: Sample): number => 100 - (100 * size(it)) / top;
    return [`0,${y(samples[0] ?? now)}`, ...all.map((it) => `${x(it)},${y(it)}`)].join(" ");
  };
  const area = (kind: string, size: (it: Sample) => number): SVGElement =>
    svg("polygon", { class: kind, points: `0,100 ${points(size)} 100,100` });
  const levels = Array.from({ length: GRID_LINES + 1 }, (_, index) => index / GRID_LINES);

  const cursor = svg("line", { class: "cursor", y1: 0, y2: 100, x1: 100, x2: 100 });
  const plot = svg(
    "svg",
    {
      viewBox: "0 0 100 100",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": "Logical and stored bytes over time. The table below has the figures.",
    },
    ...levels.map((it) =>
      svg("line", { class: "grid", x1: 0, x2: 100, y1: 100 * it, y2: 100 * it }),
    ),
    area("deduplication", (it) => savings(it).total),
    area("deltas", (it) => it.uncompressedBytes + savings(it).deltas),
    area("compression", (it) => it.uncompressedBytes),
    area("stored", (it) => it.storedBytes),
    svg("polyline", { class: "logical", points: points((it) => it.logicalBytes) }),
    cursor,
  );

  const legend = h("figcaption", { className: "row" });
  function point(sample: Sample): void {
    const key = (kind: string, label: string, amount: number): HTMLElement =>
      h("span", { className: `key ${kind}` }, `${label} ${bytes(amount)}`);
    const { other } = savings(sample);
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, String(x(sample)));
    fill(
      legend,
      key("logical", "Logical", sample.logicalBytes),
      h("span", {}, `Awaiting collection ${bytes(sample.deletedBytes)}`),
      sample.uploadBytes > 0 && h("span", {}, `Unfinished uploads ${bytes(sample.uploadBytes)}`),
      other > 0 && h("span", {}, `Other ${bytes(other)}`),
      key("deduplication", "Deduplication", savings(sample).deduplication),
      key("deltas", "Deltas", savings(sample).deltas),
      key("compression", "Compression", savings(sample).compression),
      key("stored", "Stored", sample.storedBytes),
      sample !== now && time(sample.time),
    );
  }
  plot.onpointermove = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    const distance = (it: Sample): number => Math.abs(x(it) - (100 * (clientX - left)) / width);
    point(all.reduce((best, it) => (distance(it) < distance(best) ? it : best)));
  };
  plot.onpointerleave = () => point(now);
  point(now);

  return h(
    "figure",
    { className: "chart" },
    h(
      "div",
      { className: "sizes", ariaHidden: "true" },
      ...levels.map((it) => h("span", {}, bytes(top * (1 - it)))),
    ),
    plot,
    h("div", { className: "times" }, time((samples[0] ?? now).time), "now"),
    legend,
  );
}

/** To a size whose quarters are round in its unit. */
function roundUp(size: number): number {
  const step = Math.max(1024, size) / GRID_LINES;
  const unit = 1024 ** Math.floor(Math.log2(step) / 10);
  const steps = [
    1, 1.5, 2, 3, 4, 5, 8, 10, 15, 20, 30, 40, 50, 80, 100, 150, 200, 256, 384, 512, 768,
  ];
  return GRID_LINES * unit * (steps.find((it) => it * unit >= step) ?? 1024);
}
