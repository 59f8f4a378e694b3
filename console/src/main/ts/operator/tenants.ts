import type { Tenant, TenantLimits } from "../api/types";
import { linkTo, type Visit } from "../shell/visit";
import { keysView } from "../tenant/keys";
import { quota } from "../tenant/usage";
import { ask, showSecrets } from "../ui/dialog";
import { type Child, h } from "../ui/dom";
import { checkField, countLimitField, type Field, sizeLimitField, textField } from "../ui/fields";
import { bytes, count, name } from "../ui/format";
import { live } from "../ui/live";
import { pagedTable } from "../ui/table";
import { badge, button, facts, heading, row } from "../ui/widgets";

export function tenantsPage({ operator, query, signal }: Visit): Child[] {
  const keysOf = query.get("keys");
  if (keysOf)
    return keysView(h("span", {}, "Keys of ", name(keysOf)), operator.keysOf(keysOf), null);
  const list = live(
    () => operator.tenants(),
    (page) => [
      pagedTable<Tenant>(
        {
          label: "Tenants",
          empty: "There are no tenants.",
          columns: [
            {
              title: "Name",
              cell: (it) => row(name(it.name), it.suspended && badge("suspended", "bad")),
            },
            {
              title: "Zone",
              cell: (it) => h("a", { href: linkTo("zones", { zone: it.zone }) }, name(it.zone)),
            },
            {
              title: "Objects",
              kind: "number",
              cell: (it) =>
                count(it.objects) +
                (it.quotaObjects === null ? "" : ` of ${count(it.quotaObjects)}`),
            },
            { title: "Data", kind: "number", cell: (it) => bytes(it.logicalBytes) },
            {
              title: "Quota",
              cell: (it) =>
                quota(
                  `Quota of ${it.name}`,
                  it.logicalBytes + it.uploadBytes,
                  it.quotaBytes,
                  bytes,
                ),
            },
            {
              title: "Actions",
              kind: "actions",
              cell: (it) =>
                row(
                  h(
                    "a",
                    { href: linkTo("tenants", { keys: it.name }), ariaLabel: `Keys of ${it.name}` },
                    "Keys",
                  ),
                  button("Limits", () => withFresh(it, change), { about: `of ${it.name}` }),
                  button("Remove", () => withFresh(it, remove), { about: it.name, look: "danger" }),
                ),
            },
          ],
        },
        page,
      ),
    ],
  );

  /** The list may have been open for long, and a dialog must not repeat its figures. */
  async function withFresh(listed: Tenant, open: (tenant: Tenant) => void): Promise<void> {
    const tenant = await operator.tenant(listed.name);
    if (!signal.aborted) open(tenant);
  }

  function create(): void {
    const tenant = textField("Name", { required: true });
    const zone = textField("Zone", {
      required: true,
      value: "default",
      hint: "It shares chunks with this zone's tenants. That cannot change.",
    });
    const quotaBytes = sizeLimitField("Quota", null);
    ask({
      title: "New tenant",
      body: [tenant.element, zone.element, quotaBytes.element],
      confirm: "Create",
      action: async () => {
        showSecrets(
          "The tenant's first key",
          await operator.createTenant({
            name: tenant.value(),
            zone: zone.value(),
            quotaBytes: quotaBytes.value(),
          }),
        );
        await list.reload();
      },
    });
  }

  function change(tenant: Tenant): void {
    const fields: { [Name in keyof TenantLimits]: Field<TenantLimits[Name]> } = {
      quotaBytes: sizeLimitField("Quota", tenant.quotaBytes),
      quotaObjects: countLimitField("Most objects", tenant.quotaObjects),
      requestsPerSecond: countLimitField("Requests a second", tenant.requestsPerSecond),
      bytesPerSecond: sizeLimitField("Bytes a second", tenant.bytesPerSecond),
      concurrentRequests: countLimitField("Requests at once", tenant.concurrentRequests),
      suspended: checkField("Suspended", tenant.suspended),
    };
    ask({
      title: `Limits of ${tenant.name}`,
      body: Object.values(fields).map((it) => it.element),
      confirm: "Save",
      action: async () => {
        // Only what was edited, so that another operator's change to the rest stands.
        const edited = Object.entries(fields)
          .map(([field, it]) => [field, it.value()] as const)
          .filter(([field, value]) => value !== tenant[field as keyof TenantLimits]);
        await operator.changeTenant(tenant.name, Object.fromEntries(edited));
        await list.reload();
      },
    });
  }

  function remove(tenant: Tenant): void {
    const typed = textField("Type its name to confirm", { required: true });
    ask({
      title: "Remove this tenant?",
      body: [
        h(
          "p",
          {},
          "The keys of ",
          name(tenant.name),
          ` are destroyed at once. Its ${bytes(tenant.logicalBytes + tenant.uploadBytes)} can never be read again, from a checkpoint either.`,
        ),
        h("p", {}, "Its meter goes too. Note it first if you still have to bill it:"),
        facts(
          ["Byte-hours", count(Math.round(tenant.byteHours))],
          ["Requests", count(tenant.requests)],
          ["Bytes in", count(tenant.bytesIn)],
          ["Bytes out", count(tenant.bytesOut)],
        ),
        typed.element,
      ],
      confirm: "Remove",
      dangerous: true,
      action: async () => {
        if (typed.value() !== tenant.name) throw new Error("That is not the tenant's name.");
        await operator.removeTenant(tenant.name);
        await list.reload();
      },
    });
  }

  return [heading("Tenants", button("New tenant", create, { look: "primary" })), list.element];
}
