import { KeysApi } from "./keys";
import { PAGE_SIZE, pageOf } from "./paging";
import { ApiError, type Requester } from "./request";
import type {
  Bucket,
  BucketList,
  ObjectPage,
  Page,
  StoredObject,
  Usage,
  Version,
  VersionPage,
} from "./types";

export const IF_VERSIONING = "X-Hapax-If-Versioning";

/** A string stands for a folder: the prefix that its keys share. */
export type Entry<T> = string | T;

export function objectPath(bucket: string, key: string, route = "objects"): string {
  // With its slashes encoded, no other key has a part that a browser would resolve.
  if (key === "." || key === "..") {
    throw new ApiError(
      0,
      "invalid",
      `A browser cannot name the key "${key}". Use the command line.`,
    );
  }
  return `${bucketPath(bucket)}/${route}/${encodeURIComponent(key)}`;
}

export function bucketPath(bucket: string): string {
  return `buckets/${encodeURIComponent(bucket)}`;
}

export class TenantApi {
  constructor(readonly requester: Requester) {}

  async buckets(): Promise<Bucket[]> {
    return (await this.requester.json<BucketList>("GET", "buckets")).buckets;
  }

  async bucket(name: string): Promise<Bucket> {
    const bucket = (await this.buckets()).find((it) => it.name === name);
    if (!bucket) throw new Error("There is no such bucket.");
    return bucket;
  }

  /** Returns false if it was there already. */
  async createBucket(name: string): Promise<boolean> {
    return (await this.requester.send("PUT", bucketPath(name))).status === 201;
  }

  async deleteBucket(name: string): Promise<void> {
    await this.requester.send("DELETE", bucketPath(name));
  }

  async setVersioning(bucket: string, versioning: "enabled" | "suspended"): Promise<void> {
    await this.requester.send("PATCH", bucketPath(bucket), { json: { versioning } });
  }

  objects(bucket: string, prefix: string): Promise<Page<Entry<StoredObject>>> {
    return pageOf(
      this.requester,
      `${bucketPath(bucket)}/objects`,
      { prefix, delimiter: "/", limit: PAGE_SIZE },
      (it: ObjectPage) => [...it.prefixes, ...it.objects],
    );
  }

  versions(bucket: string, prefix: string): Promise<Page<Entry<Version>>> {
    return pageOf(
      this.requester,
      `${bucketPath(bucket)}/versions`,
      { prefix, delimiter: "/", limit: PAGE_SIZE },
      (it: VersionPage) => [...it.prefixes, ...it.versions],
    );
  }

  /** All of one key's versions and delete markers, newest first. */
  async history(bucket: string, key: string): Promise<Version[]> {
    const found: Version[] = [];
    let page: Page<Entry<Version>> | undefined = await this.versions(bucket, key);
    while (page) {
      // The key sorts before all others that start with it.
      for (const entry of page.items) {
        if (typeof entry === "string" || entry.key !== key) return found;
        found.push(entry);
      }
      page = await page.more?.();
    }
    return found;
  }

  /** Only if the object and the bucket's versioning are still as they were listed. */
  async deleteObject(bucket: Bucket, { key, etag }: StoredObject): Promise<void> {
    await this.requester.send("DELETE", objectPath(bucket.name, key), {
      headers: { "If-Match": etag, [IF_VERSIONING]: bucket.versioning },
    });
  }

  async deleteVersion(bucket: string, { key, version }: Version): Promise<void> {
    await this.requester.send("DELETE", objectPath(bucket, key), { query: { version } });
  }

  keys(): KeysApi {
    return new KeysApi(this.requester, "keys");
  }

  usage(): Promise<Usage> {
    return this.requester.json("GET", "usage");
  }
}
