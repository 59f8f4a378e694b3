import { h } from "./dom";

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function bytes(amount: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, amount)) / 10));
  const scaled = amount / 1024 ** power;
  return `${scaled.toLocaleString("en", { maximumFractionDigits: scaled < 100 ? 1 : 0 })} ${UNITS[power] ?? ""}`;
}

/** Unrounded, for a field that may be saved as it is. */
export function exactBytes(amount: number): string {
  const power = amount === 0 ? 0 : UNITS.findLastIndex((_, it) => amount % 1024 ** it === 0);
  return `${amount / 1024 ** power} ${UNITS[power] ?? ""}`;
}

/** Units are binary, as on the command line. */
export function parseBytes(text: string): number {
  const [, amount, letter = ""] = /^(\d+(?:\.\d+)?) ?(?:([KMGTP])(?:iB)?|B)?$/i.exec(text) ?? [];
  if (!amount) throw new Error(`"${text}" is not a size. Write it like 500 MiB or 2 TiB.`);
  return Math.round(
    Number(amount) * 1024 ** (letter ? "KMGTP".indexOf(letter.toUpperCase()) + 1 : 0),
  );
}

export function count(amount: number): string {
  return amount.toLocaleString("en");
}

export function ratio(part: number, whole: number): string {
  return whole > 0 ? (part / whole).toFixed(2) : "–";
}

export function time(iso: string): HTMLElement {
  const text = new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return h("time", { dateTime: iso, title: iso }, text);
}

/** A field of the API in words: freedBytes is "freed bytes". */
export function words(field: string): string {
  return field.replace(/[A-Z]/g, (it) => ` ${it.toLowerCase()}`);
}

/** Somebody's text. What would be invisible, or would reorder it, is spelt out. */
export function name(text: string): HTMLElement {
  const visible = text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return h("bdi", { className: "name" }, visible);
}
