import type { Page } from "../api/types";
import { type Child, fill, h } from "./dom";
import { button } from "./widgets";

export interface Column<T> {
  title: string;
  cell: (item: T) => Child;
  kind?: "number" | "actions";
}

export interface Layout<T> {
  label: string;
  empty: string;
  columns: Column<T>[];
}

export function table<T>(layout: Layout<T>, items: T[]): HTMLElement {
  return pagedTable(layout, { items, more: null });
}

export function pagedTable<T>({ label, empty, columns }: Layout<T>, first: Page<T>): HTMLElement {
  if (first.items.length === 0 && !first.more) return h("p", { className: "empty" }, empty);
  const body = h("tbody");
  const footer = h("div");

  function add({ items, more }: Page<T>): void {
    body.append(...items.map((item) => h("tr", {}, ...columns.map((it) => cellOf(it, item)))));
    fill(footer, more && button("Show more", async () => add(await more())));
  }

  add(first);
  const titles = columns.map(({ title, kind }) =>
    h(
      "th",
      { scope: "col", className: kind ?? "" },
      h("span", { className: kind === "actions" ? "unseen" : "" }, title),
    ),
  );
  return h(
    "div",
    { className: "stack" },
    h("table", { ariaLabel: label }, h("thead", {}, h("tr", {}, ...titles)), body),
    footer,
  );
}

function cellOf<T>({ title, cell, kind }: Column<T>, item: T): HTMLElement {
  const element = h("td", { className: kind ?? "" }, cell(item));
  // A narrow screen has no row of titles.
  element.dataset.title = title;
  return element;
}
