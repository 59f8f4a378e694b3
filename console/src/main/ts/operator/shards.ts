import type { Shard } from "../api/types";
import { linkTo, type Visit } from "../shell/visit";
import { type Child, h } from "../ui/dom";
import { bytes, count, percent } from "../ui/format";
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
              title: "Top-k hit rate",
              kind: "number",
              cell: (it) => percent(Math.max(0, it.offeredChunks - it.lookups), it.offeredChunks),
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
      "Lag is the commands that wait in Kafka. The hit rate is the share of offered chunks that the enclave answered by itself, since the shard's process started; dummy look-ups lower it. Each ",
      h("a", { href: linkTo("zones") }, "zone"),
      " has its own epoch on each shard.",
    ),
  ];
}
