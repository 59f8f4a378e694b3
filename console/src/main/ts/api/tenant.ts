import { PAGE_SIZE, pageOf } from "./paging";
import { ApiError, type Requester } from "./request";
import type {
  AccessKey,
  Bucket,
  KeyLimits,
  Page,
  Secrets,
  StoredObject,
  Usage,
  Version,
} from "./types";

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

function bucketPath(bucket: string): string {
  return `buckets/${encodeURIComponent(bucket)}`;
}

export class TenantApi {
  constructor(readonly requester: Requester) {}

  async buckets(): Promise<Bucket[]> {
    return (await this.requester.json<{ buckets: Bucket[] }>("GET", "buckets")).buckets;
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
      (it: { prefixes: string[]; objects: StoredObject[] }) => [...it.prefixes, ...it.objects],
    );
  }

  versions(bucket: string, prefix: string): Promise<Page<Entry<Version>>> {
    return pageOf(
      this.requester,
      `${bucketPath(bucket)}/versions`,
      { prefix, delimiter: "/", limit: PAGE_SIZE },
      (it: { prefixes: string[]; versions: Version[] }) => [...it.prefixes, ...it.versions],
    );
  }

  /** Only if it is still the object that was listed. */
  async deleteObject(bucket: string, { key, etag }: StoredObject): Promise<void> {
    await this.requester.send("DELETE", objectPath(bucket, key), { headers: { "If-Match": etag } });
  }

  async deleteVersion(bucket: string, { key, version }: Version): Promise<void> {
    await this.requester.send("DELETE", objectPath(bucket, key), { query: { version } });
  }

  async keys(): Promise<AccessKey[]> {
    return (await this.requester.json<{ keys: AccessKey[] }>("GET", "keys")).keys;
  }

  createKey(key: KeyLimits & { label: string }): Promise<Secrets> {
    return this.requester.json("POST", "keys", { json: key });
  }

  async revokeKey(id: string): Promise<void> {
    await this.requester.send("DELETE", `keys/${encodeURIComponent(id)}`);
  }

  usage(): Promise<Usage> {
    return this.requester.json("GET", "usage");
  }
}
