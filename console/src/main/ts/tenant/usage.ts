import type { Visit } from "../shell/visit";
import { type Child, h } from "../ui/dom";
import { bytes, count } from "../ui/format";
import { live } from "../ui/live";
import { facts, heading, note, progress, tiles } from "../ui/widgets";

export function usagePage({ tenant, signal }: Visit): Child[] {
  const usage = live(
    () => tenant.usage(),
    (it) => [
      tiles(
        [
          "Data",
          bytes(it.logicalBytes),
          quota("Quota of bytes", it.logicalBytes + it.uploadBytes, it.quotaBytes, bytes),
        ],
        [
          "Objects",
          count(it.objects),
          quota("Quota of objects", it.objects, it.quotaObjects, count),
        ],
        ["Buckets", count(it.buckets)],
        ["Unfinished uploads", count(it.uploads), it.uploads > 0 && bytes(it.uploadBytes)],
      ),
      note(
        "Sizes are those of your objects and their old versions, before deduplication, deltas and compression.",
      ),
      h("h2", {}, "Traffic so far"),
      tiles(
        ["Requests", count(it.requests)],
        ["Uploaded", bytes(it.bytesIn)],
        ["Downloaded", bytes(it.bytesOut)],
      ),
      note("Traffic is counted up to 15 seconds late."),
      h("h2", {}, "Limits on each server"),
      facts(
        ["Requests a second", limit(it.requestsPerSecond, count)],
        ["Bytes a second", limit(it.bytesPerSecond, bytes)],
        ["Requests at once", limit(it.concurrentRequests, count)],
      ),
      // Seldom, since each look is itself a request on the tenant's meter.
    ],
    { everyMillis: 60_000, until: signal },
  );
  return [heading("Usage"), usage.element];
}

type Format = (amount: number) => string;

export function quota(label: string, used: number, most: number | null, format: Format): Child {
  if (most === null) return "no quota";
  return h(
    "span",
    { className: "quota" },
    most > 0 && progress(label, used, most),
    `of ${format(most)}`,
  );
}

function limit(most: number | null, format: Format): string {
  return most === null ? "no limit" : format(most);
}
