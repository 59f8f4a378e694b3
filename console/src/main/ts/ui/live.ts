import { type Child, fill, h } from "./dom";
import { failure, messageOf } from "./notices";
import { button, note } from "./widgets";

export interface Live {
  element: HTMLElement;
  reload: () => Promise<void>;
}

interface Polling {
  everyMillis: number;
  until: AbortSignal;
}

/** A part of a page that shows what it loads. If a reload fails, the error stands over the old content. */
export function live<T>(
  load: () => Promise<T>,
  render: (data: T) => Child[],
  polling?: Polling,
): Live {
  const problem = h("div");
  const content = h("div", { className: "stack" }, note("Loading…"));
  let latest = 0;
  let shown: string | undefined;

  async function reload(): Promise<void> {
    const turn = ++latest;
    try {
      const data = await load();
      if (turn !== latest) return;
      fill(problem);
      // Drawing the same again would lose a selection, and a reader's place.
      const json = JSON.stringify(data);
      if (!polling || json !== shown) fill(content, ...render(data));
      shown = json;
    } catch (error) {
      if (turn !== latest) return;
      fill(problem, failure(messageOf(error), button("Try again", reload)));
      if (shown === undefined) fill(content);
    }
  }

  async function poll({ everyMillis, until }: Polling): Promise<void> {
    while (!until.aborted) {
      if (!document.hidden || shown === undefined) await reload();
      await new Promise((resolve) => setTimeout(resolve, everyMillis));
    }
  }

  void (polling ? poll(polling) : reload());
  return { element: h("div", { className: "stack" }, problem, content), reload };
}
