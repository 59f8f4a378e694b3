import { type Child, h } from "./dom";
import { messageOf, notify } from "./notices";

interface ButtonOptions {
  look?: "primary" | "danger";
  /** What it acts on, for a screen reader, where a table has many of its kind. */
  about?: string;
}

/** A failure of its action becomes a notice. */
export function button(
  label: string,
  action: () => unknown,
  { look, about }: ButtonOptions = {},
): HTMLButtonElement {
  let busy = false;
  async function act(): Promise<void> {
    if (busy) return;
    busy = true;
    try {
      await action();
    } catch (error) {
      notify(messageOf(error));
    } finally {
      busy = false;
    }
  }
  return h(
    "button",
    {
      type: "button",
      className: look ?? "",
      ariaLabel: about === undefined ? null : `${label} ${about}`,
      onclick: () => void act(),
    },
    label,
  );
}

export function heading(title: Child, ...actions: Child[]): HTMLElement {
  return h(
    "div",
    { className: "heading" },
    h("h1", { tabIndex: -1 }, title),
    actions.length > 0 && row(...actions),
  );
}

export function row(...children: Child[]): HTMLElement {
  return h("div", { className: "row" }, ...children);
}

export function note(...children: Child[]): HTMLElement {
  return h("p", { className: "note" }, ...children);
}

export function badge(text: string, tone: "" | "good" | "warn" | "bad" = ""): HTMLElement {
  return h("span", { className: `badge ${tone}` }, text);
}

/** Without a total, it only shows that work goes on. */
export function progress(label: string, done: number, total: number): HTMLProgressElement {
  return h("progress", { ariaLabel: label, ...(total > 0 && { max: total, value: done }) });
}

export type Fact = [label: string, value: Child, detail?: Child];

/** A few large figures. */
export function tiles(...list: Fact[]): HTMLElement {
  return definitions("tiles", list);
}

export function facts(...list: Fact[]): HTMLElement {
  return definitions("facts", list);
}

function definitions(className: string, list: Fact[]): HTMLElement {
  return h(
    "dl",
    { className },
    ...list.map(([label, value, detail]) =>
      h(
        "div",
        {},
        h("dt", {}, label),
        h("dd", {}, value),
        detail && h("dd", { className: "note" }, detail),
      ),
    ),
  );
}
