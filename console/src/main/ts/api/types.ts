// `bin/console lint` generates the API's types from openapi.json. The bundle does not need them.
import type { Bucket, Sample, TenantSecrets } from "../../../../target/api";

export type * from "../../../../target/api";

export type Versioning = Bucket["versioning"];
export type Sizes = Omit<Sample, "time">;
export type Secrets = Omit<TenantSecrets, "name">;

/** Some entries of a listing, and the way to the rest if there is one. */
export interface Page<T> {
  items: T[];
  more: (() => Promise<Page<T>>) | null;
}
