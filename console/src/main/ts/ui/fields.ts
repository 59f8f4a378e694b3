import { h } from "./dom";
import { exactBytes, parseBytes } from "./format";

export interface Field<T> {
  element: HTMLElement;
  /** Throws if what was typed makes no sense. */
  value: () => T;
}

interface TextOptions {
  hint?: string;
  value?: string;
  required?: boolean;
  type?: "password" | "date";
}

let hints = 0;

function labelled(label: string, control: HTMLElement, hint?: string): HTMLElement {
  const id = `hint-${++hints}`;
  if (hint) control.setAttribute("aria-describedby", id);
  return h(
    "div",
    {},
    h("label", { className: "field" }, h("span", {}, label), control),
    hint && h("p", { className: "note", id }, hint),
  );
}

export function textField(label: string, { hint, ...properties }: TextOptions = {}): Field<string> {
  const input = h("input", {
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    ...properties,
  });
  return { element: labelled(label, input, hint), value: () => input.value.trim() };
}

/** One a line, as it was typed: a prefix may hold commas and spaces. */
export function linesField(label: string, hint: string): Field<string[]> {
  const input = h("textarea", { rows: 2, spellcheck: false });
  return {
    element: labelled(label, input, hint),
    value: () => input.value.split("\n").filter(Boolean),
  };
}

export function choiceField<T extends string>(label: string, choices: Record<T, string>): Field<T> {
  const select = h(
    "select",
    {},
    ...Object.entries<string>(choices).map(([value, text]) => h("option", { value }, text)),
  );
  return { element: labelled(label, select), value: () => select.value as T };
}

export function checkField(label: string, checked = false): Field<boolean> {
  const input = h("input", { type: "checkbox", checked });
  return { element: h("label", { className: "check" }, input, label), value: () => input.checked };
}

export function sizeLimitField(label: string, value: number | null): Field<number | null> {
  const text = textField(label, {
    value: value === null ? "" : exactBytes(value),
    hint: "Such as 500 GiB. Empty for no limit.",
  });
  return { ...text, value: () => (text.value() ? parseBytes(text.value()) : null) };
}

export function countLimitField(label: string, value: number | null): Field<number | null> {
  const text = textField(label, { value: value?.toString() ?? "" });
  return {
    ...text,
    value: () => {
      if (!/^\d{0,15}$/.test(text.value()))
        throw new Error(`${label} must be a whole number, or empty for no limit.`);
      return text.value() ? Number(text.value()) : null;
    },
  };
}
