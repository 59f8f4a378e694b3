import type { Zone, ZoneOnShard } from "../api/types";
import { linkTo, type Visit } from "../shell/visit";
import { ask } from "../ui/dialog";
import { type Child, h } from "../ui/dom";
import { checkField, choiceField, textField } from "../ui/fields";
import { count, name, words } from "../ui/format";
import { live } from "../ui/live";
import { pagedTable, table } from "../ui/table";
import { badge, button, type Fact, facts, heading, note, progress, row } from "../ui/widgets";

const POLICIES: Record<Zone["privacy"]["policy"], string> = {
  exact: "exact: keeps every chunk once",
  epoch: "epoch: forgets what it has, every so often",
  estimated: "estimated: copies frequent chunks, by a sketch",
  "epoch-exact": "epoch-exact: copies frequent chunks, by exact counts",
  tuned: "tuned: spends a set share of space on copies",
};

const yesOrNo = (flag: boolean): string => (flag ? "yes" : "no");
const compression = (zone: Zone): string =>
  zone.compressionLevel === 0 ? "none" : `zstd ${zone.compressionLevel}`;

export function zonesPage(visit: Visit): Child[] {
  const chosen = visit.query.get("zone");
  if (chosen) return zonePage(visit, chosen);
  const { operator } = visit;
  const list = live(
    () => operator.zones(),
    (page) => [
      pagedTable<Zone>(
        {
          label: "Zones",
          empty: "There are no zones.",
          columns: [
            {
              title: "Name",
              cell: (it) => h("a", { href: linkTo("zones", { zone: it.name }) }, name(it.name)),
            },
            { title: "Privacy policy", cell: (it) => badge(it.privacy.policy) },
            { title: "Compression", cell: compression },
            { title: "Cuts tars by member", cell: (it) => yesOrNo(it.tarAware) },
          ],
        },
        page,
      ),
    ],
  );

  function create(): void {
    const zone = textField("Name", { required: true });
    const policy = choiceField("Privacy policy", POLICIES);
    const trustedTenants = checkField(
      "Tenants trust each other: faster uploads, whose time shows what the others have",
    );
    const tarAware = checkField("Cut tar archives by member", true);
    ask({
      title: "New zone",
      body: [
        zone.element,
        policy.element,
        trustedTenants.element,
        tarAware.element,
        note("None of this can change later. The command line has more settings."),
      ],
      confirm: "Create",
      action: () =>
        operator
          .createZone({
            name: zone.value(),
            privacy: { policy: policy.value(), trustedTenants: trustedTenants.value() },
            tarAware: tarAware.value(),
          })
          .then(list.reload),
    });
  }

  return [
    heading("Zones", button("New zone", create, { look: "primary" })),
    note("A zone's tenants share chunks with each other, and with nobody else."),
    list.element,
  ];
}

function zonePage({ operator, signal }: Visit, zoneName: string): Child[] {
  const content = live(
    () => operator.zone(zoneName),
    (zone) => [
      table<ZoneOnShard>(
        {
          label: "Epochs",
          empty: "",
          columns: [
            { title: "Shard", cell: (it) => `Shard ${zone.shards.indexOf(it)}` },
            {
              title: "Epoch",
              kind: "number",
              cell: (it) => (it.epoch === 0 ? "none yet" : count(it.epoch)),
            },
            { title: "Index entries", kind: "number", cell: (it) => count(it.indexEntries) },
            {
              title: "State",
              cell: (it) =>
                it.rotating
                  ? row(
                      badge("rotating", "warn"),
                      progress("Rotation", it.retaggedEntries, it.indexEntries),
                    )
                  : "settled",
            },
          ],
        },
        zone.shards,
      ),
      h("h2", {}, "Settings"),
      facts(
        ...Object.entries(zone.privacy).map(([field, value]): Fact => [
          words(field),
          typeof value === "boolean" ? yesOrNo(value) : value.toLocaleString("en"),
        ]),
        ["compression", compression(zone)],
        ["cuts tars by member", yesOrNo(zone.tarAware)],
        ["claims across tenants", yesOrNo(zone.crossTenantClaims)],
      ),
    ],
    { everyMillis: 2000, until: signal },
  );

  const rotate = (): void =>
    ask({
      title: "Start a new epoch?",
      body: [
        h(
          "p",
          {},
          "The index gets new tags. An exact zone goes on finding what it has; any other stores each chunk once more.",
        ),
      ],
      confirm: "Start",
      action: () => operator.rotateEpoch(zoneName).then(content.reload),
    });
  return [
    heading(h("span", {}, "Zone ", name(zoneName)), button("New epoch", rotate)),
    content.element,
  ];
}
