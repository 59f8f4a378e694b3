import type { Entry, TenantApi } from "../api/tenant";
import type { Bucket, StoredObject, Version } from "../api/types";
import { download } from "../transfers/download";
import { ask, type Question } from "../ui/dialog";
import { type Child, h } from "../ui/dom";
import { bytes, name, time } from "../ui/format";
import { live, type Live } from "../ui/live";
import { type Column, pagedTable } from "../ui/table";
import { badge, button, row } from "../ui/widgets";
import { effectOfSuspendedDelete, effectOfVersionDelete } from "./delete-effects";

export interface Place {
  tenant: TenantApi;
  bucket: Bucket;
  prefix: string;
  /** To this page, with these parts of its query changed. */
  link: (query: Record<string, string>) => string;
  /** Shows the bucket and its listing as they are now. */
  refresh: () => Promise<void>;
  /** Aborted when this listing is no longer shown. */
  signal: AbortSignal;
}

export function folderOf(prefix: string): string {
  return prefix.slice(0, prefix.lastIndexOf("/") + 1);
}

export function objectList(place: Place): Live {
  const { tenant, bucket, prefix } = place;
  const list = live(
    () => tenant.objects(bucket.name, prefix),
    (page) => [
      pagedTable(
        {
          label: "Objects",
          empty: "There are no objects here.",
          columns: [
            ...commonColumns(place),
            {
              title: "Actions",
              kind: "actions",
              cell: ofObjects((it: StoredObject) =>
                row(
                  downloadButton(place, it),
                  button("Delete", () => remove(it), { about: it.key, look: "danger" }),
                ),
              ),
            },
          ],
        },
        page,
      ),
    ],
  );

  function remove(object: StoredObject): Promise<void> {
    const { key } = object;
    const effects = {
      off: () => Promise.resolve([name(key), " will be gone for good."]),
      enabled: () => Promise.resolve([name(key), " will be hidden. Its versions stay."]),
      suspended: async () => effectOfSuspendedDelete(key, await tenant.history(bucket.name, key)),
    };
    return askToDelete(
      place,
      { title: "Delete this object?", confirm: "Delete", dangerous: true },
      effects[bucket.versioning],
      () => tenant.deleteObject(bucket, object),
    );
  }

  return list;
}

export function versionList(place: Place): Live {
  const { tenant, bucket, prefix } = place;
  const list = live(
    () => tenant.versions(bucket.name, prefix),
    (page) => [
      pagedTable(
        {
          label: "Versions",
          empty: "There are no versions here.",
          columns: [
            ...commonColumns(place),
            { title: "State", cell: ofObjects(stateOf) },
            {
              title: "Actions",
              kind: "actions",
              cell: ofObjects((it: Version) =>
                row(
                  !it.deleteMarker && downloadButton(place, it),
                  button(it.deleteMarker && it.latest ? "Undelete" : "Delete", () => remove(it), {
                    about: it.key,
                    look: it.deleteMarker ? undefined : "danger",
                  }),
                ),
              ),
            },
          ],
        },
        page,
      ),
    ],
  );

  function remove(version: Version): Promise<void> {
    return askToDelete(
      place,
      version.deleteMarker
        ? { title: "Remove this delete marker?", confirm: "Remove" }
        : { title: "Delete this version?", confirm: "Delete", dangerous: true },
      async () => effectOfVersionDelete(version, await tenant.history(bucket.name, version.key)),
      () => tenant.deleteVersion(bucket.name, version),
    );
  }

  return list;
}

/** A dialog can stay open for long, so its effect is worked out again before the request. */
async function askToDelete(
  { refresh, signal }: Place,
  question: Omit<Question, "body" | "action">,
  effect: () => Promise<Child[]>,
  request: () => Promise<void>,
): Promise<void> {
  const inWords = async (): Promise<HTMLElement> => h("p", {}, ...(await effect()));
  const shown = await inWords();
  if (signal.aborted) return;
  ask({
    ...question,
    body: [shown],
    action: async () => {
      try {
        if ((await inWords()).textContent !== shown.textContent)
          throw new Error(
            "Its versions have changed, so nothing was deleted. Cancel, and look again.",
          );
        await request();
      } finally {
        void refresh();
      }
    },
  });
}

function commonColumns({ prefix, link }: Place): Column<Entry<StoredObject | Version>>[] {
  // A key that ends in a slash has no name of its own within its folder.
  const shown = (key: string): HTMLElement => name(key.slice(folderOf(prefix).length) || key);
  return [
    {
      title: "Name",
      cell: (it) =>
        typeof it === "string"
          ? h("a", { href: link({ prefix: it }), className: "folder" }, shown(it))
          : shown(it.key),
    },
    {
      title: "Size",
      kind: "number",
      cell: ofObjects((it) => !("deleteMarker" in it && it.deleteMarker) && bytes(it.size)),
    },
    { title: "Modified", cell: ofObjects((it) => time(it.modified)) },
  ];
}

/** A cell that is empty for a folder. */
function ofObjects<T extends object>(cell: (item: T) => Child): (entry: Entry<T>) => Child {
  return (entry) => typeof entry !== "string" && cell(entry);
}

function downloadButton({ tenant, bucket }: Place, object: StoredObject | Version): Child {
  return (
    bucket.mode === "gateway" &&
    button("Download", () => download(tenant.requester, bucket.name, object), { about: object.key })
  );
}

function stateOf({ latest, deleteMarker, retention, retainUntil, legalHold }: Version): Child {
  return row(
    deleteMarker
      ? badge("delete marker", "warn")
      : latest
        ? badge("current", "good")
        : badge("old"),
    legalHold && badge("legal hold", "warn"),
    retention && retainUntil && h("span", {}, `${retention} lock until `, time(retainUntil)),
  );
}
