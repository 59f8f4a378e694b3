import type { Shard } from "../api/types";
import { linkTo, type Visit } from "../shell/visit";
import { type Child, h } from "../ui/dom";
import { bytes, count, ratio } from "../ui/format";
import { live } from "../ui/live";
import { table } from "../ui/table";
import { badge, heading, note } from "../ui/widgets";

/** Where the alert HapaxFallingBehind draws the line. */
const WORRYING_LAG = 1000;

export function shardsPage({ operator, signal }: Visit): Child[] {
  const list = live(
    () => operator.shards(),
    (shards) => [
      table<Shard>(
        {
          label: "Shards",
          empty: "",
          columns: [
            { title: "Shard", cell: (it) => `Shard ${it.shard}` },
            {
              title: "Lag",
              kind: "number",
              cell: (it) => (it.lag > WORRYING_LAG ? badge(count(it.lag), "warn") : count(it.lag)),
            },
            { title: "Chunks offered", kind: "number", cell: (it) => count(it.offeredChunks) },
            {
              title: "Look-ups per chunk",
              kind: "number",
              cell: (it) => ratio(it.lookups, it.offeredChunks),
            },
            { title: "Index entries", kind: "number", cell: (it) => count(it.indexEntries) },
            { title: "Stored", kind: "number", cell: (it) => bytes(it.storedBytes) },
            {
              title: "Damaged segments",
              kind: "number",
              cell: (it) =>
                it.damagedSegments > 0 ? badge(count(it.damagedSegments), "bad") : "0",
            },
          ],
        },
        shards,
      ),
    ],
    { everyMillis: 3000, until: signal },
  );
  return [
    heading("Shards"),
    list.element,
    note(
      "Lag is the commands that wait in Kafka. Look-ups go to the index on disk, and count from the start of the shard's process. A new chunk takes one or two, plus any dummies, and one that the enclave has in top-k takes none. Each ",
      h("a", { href: linkTo("zones") }, "zone"),
      " has its own epoch on each shard.",
    ),
  ];
}
