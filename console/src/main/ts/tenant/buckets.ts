import type { Bucket } from "../api/types";
import { linkTo, type Visit } from "../shell/visit";
import { ask } from "../ui/dialog";
import { type Child, h } from "../ui/dom";
import { checkField, textField } from "../ui/fields";
import { name, time } from "../ui/format";
import { live } from "../ui/live";
import { table } from "../ui/table";
import { badge, button, heading, note, row } from "../ui/widgets";
import { bucketPage } from "./bucket";

const READERS: Record<Bucket["mode"], string> = {
  gateway: "your tokens, and the operator",
  sealed: "the holders of its key; without SGX, also root on the server",
  "client-encrypted": "the holders of its key; without SGX, root on the server can test guesses",
};

export function bucketsPage(visit: Visit): Child[] {
  const chosen = visit.query.get("bucket");
  if (chosen) return bucketPage(visit, chosen);
  const { tenant, identity } = visit;
  // A key that is limited to prefixes cannot list a bucket from its top.
  const prefix = identity.limits.prefixes?.[0] ?? "";

  const list = live(
    () => tenant.buckets(),
    (buckets) => [
      table<Bucket>(
        {
          label: "Buckets",
          empty: "There are no buckets yet.",
          columns: [
            {
              title: "Name",
              cell: (it) =>
                h("a", { href: linkTo("buckets", { bucket: it.name, prefix }) }, name(it.name)),
            },
            { title: "Mode", cell: (it) => badge(it.mode, it.mode === "gateway" ? "" : "good") },
            { title: "Readable by", cell: (it) => READERS[it.mode] },
            {
              title: "Versioning",
              cell: (it) => it.versioning + (it.objectLock ? ", with object lock" : ""),
            },
            { title: "Created", cell: (it) => time(it.created) },
            {
              title: "Actions",
              kind: "actions",
              cell: (it) =>
                row(button("Delete", () => remove(it), { about: it.name, look: "danger" })),
            },
          ],
        },
        buckets,
      ),
    ],
  );

  function create(): void {
    const bucket = textField("Name", {
      required: true,
      hint: "Up to 63 of a-z, 0-9, dot, underscore and hyphen.",
    });
    const versioned = checkField("Keep old versions");
    ask({
      title: "New bucket",
      body: [
        bucket.element,
        versioned.element,
        note(
          "This makes a gateway bucket, which the operator can read, with or without SGX. A sealed one needs a key of your own: ",
          h("code", {}, "hapax mb NAME"),
        ),
      ],
      confirm: "Create",
      action: async () => {
        if (/^\.*$/.test(bucket.value()))
          throw new Error("A bucket's name starts with a letter or a digit.");
        if (!(await tenant.createBucket(bucket.value())))
          throw new Error("There is already a bucket of that name.");
        try {
          if (versioned.value()) await tenant.setVersioning(bucket.value(), "enabled");
        } finally {
          await list.reload();
        }
      },
    });
  }

  function remove(bucket: Bucket): void {
    ask({
      title: "Delete this bucket?",
      body: [h("p", {}, name(bucket.name), " must be empty. Its unfinished uploads go with it.")],
      confirm: "Delete",
      dangerous: true,
      action: () => tenant.deleteBucket(bucket.name).then(list.reload),
    });
  }

  return [heading("Buckets", button("New bucket", create, { look: "primary" })), list.element];
}
