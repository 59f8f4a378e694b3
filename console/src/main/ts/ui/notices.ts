import { h } from "./dom";

/** Holds the latest failure that has no better place, until it is dismissed or the page is left. */
export const notices = h("div", { className: "notices" });

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function failure(message: string, ...actions: Node[]): HTMLElement {
  return h("div", { className: "failure", role: "alert" }, h("span", {}, message), ...actions);
}

export function notify(message: string): void {
  notices.replaceChildren(
    failure(message, h("button", { onclick: () => notices.replaceChildren() }, "Dismiss")),
  );
}
