import type { Bucket } from "../api/types";
import { linkTo, type Visit } from "../shell/visit";
import { dropZone } from "../transfers/drop-zone";
import { ask, form } from "../ui/dialog";
import { type Child, h } from "../ui/dom";
import { name } from "../ui/format";
import { live, type Live } from "../ui/live";
import { badge, button, heading, note, row } from "../ui/widgets";
import { folderOf, objectList, type Place, versionList } from "./listing";

/** One folder of a bucket, with its objects or with all their versions. */
export function bucketPage(visit: Visit, bucketName: string): Child[] {
  const prefix = visit.query.get("prefix") ?? "";
  const versions = visit.query.get("versions") ?? "";
  const link = (query: Record<string, string>): string =>
    linkTo("buckets", { bucket: bucketName, prefix, versions, ...query });
  let drawn = new AbortController();

  const find = (): Promise<Bucket> => visit.tenant.bucket(bucketName);

  const content: Live = live(find, (bucket) => {
    drawn.abort();
    drawn = new AbortController();
    const signal = AbortSignal.any([visit.signal, drawn.signal]);
    // Drawing the whole page again would lose what is being typed, so that needs a reason.
    async function refresh(): Promise<void> {
      const now = await find().catch(() => bucket);
      await (now.versioning === bucket.versioning ? list : content).reload();
    }
    const place: Place = { tenant: visit.tenant, bucket, prefix, link, refresh, signal };
    const list = versions ? versionList(place) : objectList(place);
    visit.uploads.addEventListener("idle", () => void refresh(), { signal });
    return [
      h(
        "div",
        { className: "heading" },
        row(
          badge(bucket.mode, bucket.mode === "gateway" ? "" : "good"),
          badge(`versioning ${bucket.versioning}`),
          !bucket.objectLock && versioningButton(bucket),
        ),
        h(
          "nav",
          { className: "tabs", ariaLabel: "Show" },
          h(
            "a",
            { href: link({ versions: "" }), ariaCurrent: versions ? null : "true" },
            "Objects",
          ),
          h(
            "a",
            { href: link({ versions: "all" }), ariaCurrent: versions ? "true" : null },
            "Versions",
          ),
        ),
      ),
      bucket.mode === "gateway"
        ? dropZone(
            (files) =>
              visit.uploads.add(
                files.map(({ path, file }) => ({
                  bucket: bucket.name,
                  key: folderOf(prefix) + path,
                  file,
                  versioning: bucket.versioning,
                  replaces: false,
                })),
              ),
            signal,
          )
        : note(
            "This bucket's content opens only with your own key, which a browser does not have. Use ",
            h("code", {}, "hapax put"),
            " and ",
            h("code", {}, "hapax get"),
            ".",
          ),
      prefixForm(prefix, link),
      list.element,
    ];
  });

  function versioningButton(bucket: Bucket): HTMLElement {
    const isOn = bucket.versioning === "enabled";
    const label = isOn ? "Suspend versioning" : "Keep old versions";
    const effect = isOn
      ? "Versions that were written while versioning was on stay. From now on, a write or delete of a key destroys its version from a time when versioning was off or suspended, even an old one."
      : "Replaced and deleted objects stay, and count against the quota. This can be suspended, but not turned off.";
    return button(label, () =>
      ask({
        title: `${label}?`,
        body: [h("p", {}, effect)],
        confirm: label,
        action: () =>
          visit.tenant
            .setVersioning(bucket.name, isOn ? "suspended" : "enabled")
            .then(content.reload),
      }),
    );
  }

  return [heading(breadcrumbs(bucketName, prefix, link)), content.element];
}

function breadcrumbs(bucket: string, prefix: string, link: Place["link"]): HTMLElement {
  const folders = folderOf(prefix).split("/").slice(0, -1);
  return h(
    "span",
    { className: "crumbs" },
    h("a", { href: link({ prefix: "" }) }, name(bucket)),
    ...folders.flatMap((folder, index) => [
      " / ",
      h(
        "a",
        { href: link({ prefix: `${folders.slice(0, index + 1).join("/")}/` }) },
        name(folder || "(no name)"),
      ),
    ]),
  );
}

/** Also the way into a folder that does not exist yet. */
function prefixForm(prefix: string, link: Place["link"]): HTMLElement {
  const input = h("input", {
    value: prefix,
    ariaLabel: "Prefix",
    placeholder: "Prefix, or a new folder such as photos/",
    spellcheck: false,
  });
  return form(
    () => {
      location.hash = link({ prefix: input.value });
      return Promise.resolve();
    },
    [],
    [input, h("button", {}, "Go")],
  );
}
