import type { Requester } from "./request";
import type { AccessKey, IssuedKey, KeyLimits, KeyList } from "./types";

/** One tenant's access keys. The tenant and the operator reach them under different paths. */
export class KeysApi {
  constructor(
    private readonly requester: Requester,
    private readonly path: string,
  ) {}

  async list(): Promise<AccessKey[]> {
    return (await this.requester.json<KeyList>("GET", this.path)).keys;
  }

  create(key: KeyLimits): Promise<IssuedKey> {
    return this.requester.json("POST", this.path, { json: key });
  }

  renew(id: string): Promise<AccessKey> {
    return this.requester.json("POST", `${this.path}/${encodeURIComponent(id)}/renew`);
  }

  async revoke(id: string): Promise<void> {
    await this.requester.send("DELETE", `${this.path}/${encodeURIComponent(id)}`);
  }
}
