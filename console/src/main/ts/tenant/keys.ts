import type { KeysApi } from "../api/keys";
import type { AccessKey } from "../api/types";
import type { Visit } from "../shell/visit";
import { ask, showSecrets } from "../ui/dialog";
import { type Child, fill, h } from "../ui/dom";
import { checkField, linesField, textField } from "../ui/fields";
import { name, time } from "../ui/format";
import { live } from "../ui/live";
import { table } from "../ui/table";
import { badge, button, heading, note, row } from "../ui/widgets";

const ACTIONS = ["read", "write", "delete", "manage"] as const;

export function keysPage({ tenant, identity }: Visit): Child[] {
  return keysView("Keys", tenant.keys(), identity.accessKeyId, identity.accessKeyId === null);
}

/** A tenant's keys, for itself or for the operator. */
export function keysView(
  title: Child,
  api: KeysApi,
  signedInWith: string | null,
  isOidcUser = false,
): Child[] {
  const isOwn = (key: AccessKey): boolean => key.accessKeyId === signedInWith;
  const list = live(
    () => api.list(),
    (keys) => [
      table<AccessKey>(
        {
          label: "Keys",
          empty: "There are no keys.",
          columns: [
            {
              title: "Key",
              cell: (it) =>
                h(
                  "div",
                  {},
                  row(it.label && name(it.label), isOwn(it) && badge("signed in", "good")),
                  h("code", {}, it.accessKeyId),
                ),
            },
            { title: "May", cell: (it) => it.actions?.join(", ") ?? "do anything" },
            { title: "Buckets", cell: (it) => names(it.buckets) },
            { title: "Prefixes", cell: (it) => names(it.prefixes) },
            { title: "Created", cell: (it) => time(it.created) },
            {
              title: "Expires",
              cell: (it) =>
                h(
                  "div",
                  {},
                  it.expires ? time(it.expires) : "never",
                  it.subject && note("Renewed by ", name(it.subject)),
                ),
            },
            {
              title: "Actions",
              kind: "actions",
              cell: (it) =>
                // No key can revoke itself.
                !isOwn(it) &&
                row(
                  isOidcUser &&
                    it.subject &&
                    button("Renew", () => renew(it), {
                      about: it.label || it.accessKeyId,
                    }),
                  button("Revoke", () => revoke(it), {
                    about: it.label || it.accessKeyId,
                    look: "danger",
                  }),
                ),
            },
          ],
        },
        keys,
      ),
    ],
  );

  function create(): void {
    const label = textField("Label");
    const actions = ACTIONS.map((action) => ({ action, ...checkField(action, true) }));
    const buckets = linesField("Buckets", "One a line. Empty for all.");
    const prefixes = linesField("Prefixes", "One a line. Empty for all.");
    const openPrefixes = h("div", { role: "status" });
    prefixes.element.append(openPrefixes);
    prefixes.element.oninput = () =>
      fill(
        openPrefixes,
        ...prefixes
          .value()
          .filter((it) => !it.endsWith("/"))
          .map(slashWarning),
      );
    const expires = textField("Expires", {
      type: "date",
      hint: isOidcUser
        ? "At the start of that day. The key ends sooner unless you renew it daily."
        : "At the start of that day. Empty for never.",
    });
    const limit = (values: string[]): string[] | undefined =>
      values.length > 0 ? values : undefined;
    ask({
      title: "New key",
      body: [
        label.element,
        h("fieldset", {}, h("legend", {}, "May"), row(...actions.map((it) => it.element))),
        buckets.element,
        prefixes.element,
        expires.element,
      ],
      confirm: "Create",
      action: async () => {
        const allowed = actions.filter((it) => it.value()).map((it) => it.action);
        if (allowed.length === 0) throw new Error("Allow at least one action.");
        showSecrets(
          "The new key",
          await api.create({
            label: label.value(),
            actions: allowed.length === ACTIONS.length ? undefined : allowed,
            buckets: limit(buckets.value()),
            prefixes: limit(prefixes.value()),
            expires: expires.value()
              ? new Date(`${expires.value()}T00:00`).toISOString()
              : undefined,
          }),
        );
        await list.reload();
      },
    });
  }

  function renew(key: AccessKey): Promise<void> {
    return api.renew(key.accessKeyId).then(list.reload);
  }

  function revoke(key: AccessKey): void {
    ask({
      title: "Revoke this key?",
      body: [
        h("p", {}, "Whatever uses ", name(key.label || key.accessKeyId), " loses its access."),
      ],
      confirm: "Revoke",
      dangerous: true,
      action: () => api.revoke(key.accessKeyId).then(list.reload),
    });
  }

  return [
    heading(title, button("New key", create, { look: "primary" })),
    note("Each is a token for REST and the command line, and an access key for S3."),
    list.element,
  ];
}

function slashWarning(prefix: string): Child {
  return note(
    badge("No closing slash", "warn"),
    " ",
    name(prefix),
    " also covers names such as ",
    name(`${prefix}2/x`),
    ".",
  );
}

function names(list: string[] | undefined): Child {
  return list ? h("ul", {}, ...list.map((it) => h("li", {}, name(it)))) : "all";
}
