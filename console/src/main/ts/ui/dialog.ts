import { mayHaveTakenEffect } from "../api/request";
import type { Secrets } from "../api/types";
import { type Child, fill, h } from "./dom";
import { failure, messageOf } from "./notices";
import { button, row } from "./widgets";

export interface Question {
  title: string;
  body: Child[];
  confirm: string;
  dangerous?: boolean;
  /** If it fails, the dialog stays open with the cause and with what was typed. */
  action: () => Promise<unknown>;
}

/** Runs the action on Enter or the submit button, once at a time, and shows its failure. */
export function form(
  action: () => Promise<unknown>,
  body: Child[],
  buttons: Child[],
): HTMLFormElement {
  const problem = h("div");
  const element = h("form", { className: "stack" }, ...body, problem, row(...buttons));
  element.onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(problem);
    try {
      await action();
    } catch (error) {
      fill(problem, failure(messageOf(error)));
    } finally {
      element.ariaBusy = null;
    }
  };
  return element;
}

/** A request cannot be taken back, so nothing closes the dialog while its action runs. */
export function ask({ title, body, confirm, dangerous, action }: Question): void {
  const cancel = button("Cancel", () => dialog.close());
  const submit = h("button", { className: dangerous ? "danger solid" : "primary" }, confirm);

  async function run(): Promise<void> {
    if (document.activeElement === cancel) submit.focus();
    cancel.disabled = true;
    dialog.setAttribute("closedby", "none");
    try {
      await action();
      dialog.close();
    } catch (error) {
      throw mayHaveTakenEffect(error)
        ? new Error(`${error.message} The request may have taken effect.`)
        : error;
    } finally {
      cancel.disabled = false;
      dialog.removeAttribute("closedby");
    }
  }

  const dialog = open(title, form(run, body, [cancel, submit]));
  // Not every browser knows closedby.
  dialog.oncancel = (event) => {
    if (cancel.disabled) event.preventDefault();
  };
}

export function showSecrets(title: string, { token, accessKeyId, secretAccessKey }: Secrets): void {
  function line(label: string, value: string): HTMLElement {
    const input = h("input", { value, readOnly: true, className: "code" });
    input.onfocus = () => input.select();
    return h("label", { className: "field" }, h("span", {}, label), input);
  }
  const dialog = open(
    title,
    h(
      "div",
      { className: "stack" },
      h("p", {}, "Copy these now. They are not shown again."),
      line("Token", token),
      line("S3 access key id", accessKeyId),
      line("S3 secret access key", secretAccessKey),
      row(button("Done", () => dialog.close(), { look: "primary" })),
    ),
  );
}

/** One whose action runs stays, to show how that ends. */
export function closeDialogs(): void {
  document
    .querySelectorAll<HTMLDialogElement>("dialog:not([closedby=none])")
    .forEach((it) => it.close());
}

function open(title: string, content: HTMLElement): HTMLDialogElement {
  const dialog = h(
    "dialog",
    { ariaLabel: title, onclose: () => dialog.remove() },
    h("h2", {}, title),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
