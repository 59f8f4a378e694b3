import type { Requester } from "./request";
import type { AccessKey, KeyLimits, Secrets } from "./types";

/** One tenant's access keys. The tenant and the operator reach them under different paths. */
export class KeysApi {
  constructor(
    private readonly requester: Requester,
    private readonly path: string,
  ) {}

  async list(): Promise<AccessKey[]> {
    return (await this.requester.json<{ keys: AccessKey[] }>("GET", this.path)).keys;
  }

  create(key: KeyLimits & { label: string }): Promise<Secrets> {
    return this.requester.json("POST", this.path, { json: key });
  }

  renew(id: string): Promise<AccessKey> {
    return this.requester.json("POST", `${this.path}/${encodeURIComponent(id)}/renew`);
  }

  async revoke(id: string): Promise<void> {
    await this.requester.send("DELETE", `${this.path}/${encodeURIComponent(id)}`);
  }
}
