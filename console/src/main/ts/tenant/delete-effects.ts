// What a delete will do, in the words of its dialog. A history is a key's versions, newest first.

import type { Version } from "../api/types";
import type { Child } from "../ui/dom";
import { bytes, count, name, time } from "../ui/format";

/** With versioning suspended, a write or a delete of the key destroys this version. */
export function nullVersionIn(history: Version[]): Version | undefined {
  return history.find((it) => it.nullVersion && !it.deleteMarker);
}

export function describe({ modified, size }: Version): string {
  return `version of ${time(modified).textContent} (${bytes(size)})`;
}

export function effectOfSuspendedDelete(key: string, history: Version[]): Child[] {
  const lost = nullVersionIn(history);
  const kept = history.filter((it) => it !== lost && !it.deleteMarker).length;
  if (!lost) return [name(key), " will be hidden. Its versions stay."];
  if (kept === 0) return [name(key), " will be gone for good."];
  return [
    name(key),
    ` will be hidden. Versioning is suspended, so its ${describe(lost)} will be gone for good. `,
    kept === 1 ? "1 other version stays." : `${count(kept)} other versions stay.`,
  ];
}

export function effectOfVersionDelete(version: Version, history: Version[]): Child[] {
  if (!history.some((it) => it.version === version.version))
    throw new Error("That version is no longer there.");
  const removal = version.deleteMarker
    ? ["This delete marker of ", name(version.key), " will be removed. "]
    : [name(version.key), `: its ${describe(version)} will be gone for good. `];
  return [...removal, outcomeOf(version, history)];
}

function outcomeOf(removed: Version, [latest, next]: Version[]): string {
  if (latest?.version !== removed.version) return "Its other versions stay as they are.";
  if (!next) return "No version of it will be left.";
  if (next.deleteMarker) return "An earlier delete marker will hide the object.";
  const outcome = `Its ${describe(next)} will be the current one.`;
  return removed.deleteMarker && removed.nullVersion
    ? `${outcome} That may be older than the one that was deleted, since versioning was suspended then.`
    : outcome;
}
