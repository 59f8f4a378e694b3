import { type Child, fill, h } from "../ui/dom";
import { bytes, count, name } from "../ui/format";
import { button, progress, row } from "../ui/widgets";
import type { FailedUpload } from "./upload-attempt";
import type { UploadQueue } from "./upload-queue";

const FAILURES_SHOWN = 20;

export function uploadPanel(queue: UploadQueue): HTMLElement {
  const summary = h("strong", { role: "status" });
  const actions = row();
  const underway = h("div", { className: "stack" });
  const failures = h("ul");
  const panel = h(
    "section",
    { className: "uploads stack", ariaLabel: "Uploads", hidden: true },
    h("div", { className: "heading" }, summary, actions),
    underway,
    failures,
  );

  // Apart from the buttons, which must not be replaced between a press and its release.
  const drawProgress = (): void => fill(underway, ...progressOf(queue));
  const cancel = button("Cancel uploads", () => queue.cancelAll());
  queue.addEventListener("progress", drawProgress);
  queue.addEventListener("change", () => {
    const failed = [...queue.failed];
    const unconfirmed = failed.filter((it) => it.kind === "unconfirmed").length;
    const left = queue.running.size + queue.waiting.length;
    panel.hidden = left + failed.length + queue.stored === 0;
    summary.textContent = [
      `${count(queue.stored)} stored`,
      left > 0 && `${count(left)} to go`,
      failed.length > unconfirmed && `${count(failed.length - unconfirmed)} not stored`,
      unconfirmed > 0 && `${count(unconfirmed)} unconfirmed`,
    ]
      .filter(Boolean)
      .join(", ");
    if (left === 0) fill(actions, ...finalActions(queue, failed));
    else if (!cancel.isConnected) fill(actions, cancel);
    fill(failures, ...failed.slice(0, FAILURES_SHOWN).map((it) => failureOf(queue, it)));
    drawProgress();
  });
  return panel;
}

function progressOf(queue: UploadQueue): Child[] {
  if (!queue.isBusy()) return [];
  const unfinished = [...queue.running, ...queue.waiting];
  const total = unfinished.reduce((sum, it) => sum + it.file.size, queue.storedBytes);
  const sent = unfinished.reduce((sum, it) => sum + it.sentBytes, queue.storedBytes);
  return [
    progress("All uploads", sent, total),
    h(
      "ul",
      {},
      ...[...queue.running].map(({ key, file, sentBytes }) =>
        h(
          "li",
          {},
          name(key),
          h("span", { className: "note" }, `${bytes(sentBytes)} of ${bytes(file.size)}`),
        ),
      ),
    ),
  ];
}

function finalActions(queue: UploadQueue, failed: FailedUpload[]): Child[] {
  const existing = failed.filter((it) => it.kind === "needs consent");
  const others = failed.filter((it) => it.kind !== "needs consent");
  return [
    existing.length > 1 &&
      button(`Replace all ${count(existing.length)}`, () => queue.retry(existing), {
        look: "danger",
      }),
    others.length > 1 && button(`Retry all ${count(others.length)}`, () => queue.retry(others)),
    button("Close", () => queue.forgetFinished()),
  ];
}

function failureOf(queue: UploadQueue, failed: FailedUpload): HTMLElement {
  const about = failed.upload.key;
  const retry = (): void => queue.retry([failed]);
  return h(
    "li",
    {},
    name(about),
    h("span", { className: "bad" }, failed.message),
    failed.kind === "needs consent"
      ? button("Replace", retry, { about, look: "danger" })
      : button("Retry", retry, { about }),
  );
}
