import { KeysApi } from "./keys";
import { PAGE_SIZE, pageOf } from "./paging";
import type { Requester } from "./request";
import type {
  DamagedObject,
  Job,
  Page,
  Sample,
  Secrets,
  Shard,
  Stats,
  Tenant,
  TenantLimits,
  Zone,
  ZoneOnShard,
} from "./types";

export class OperatorApi {
  constructor(private readonly requester: Requester) {}

  stats(): Promise<Stats> {
    return this.requester.json("GET", "admin/stats");
  }

  async history(span: string): Promise<Sample[]> {
    const query = { span };
    return (await this.requester.json<{ samples: Sample[] }>("GET", "admin/history", { query }))
      .samples;
  }

  async shards(): Promise<Shard[]> {
    return (await this.requester.json<{ shards: Shard[] }>("GET", "admin/shards")).shards;
  }

  tenants(): Promise<Page<Tenant>> {
    return pageOf(
      this.requester,
      "admin/tenants",
      { limit: PAGE_SIZE },
      (it: { tenants: Tenant[] }) => it.tenants,
    );
  }

  tenant(name: string): Promise<Tenant> {
    return this.requester.json("GET", `admin/tenants/${encodeURIComponent(name)}`);
  }

  keysOf(tenant: string): KeysApi {
    return new KeysApi(this.requester, `admin/tenants/${encodeURIComponent(tenant)}/keys`);
  }

  createTenant(json: { name: string; zone: string; quotaBytes: number | null }): Promise<Secrets> {
    return this.requester.json("POST", "admin/tenants", { json });
  }

  async changeTenant(name: string, json: Partial<TenantLimits>): Promise<void> {
    await this.requester.send("PATCH", `admin/tenants/${encodeURIComponent(name)}`, { json });
  }

  async removeTenant(name: string): Promise<void> {
    await this.requester.send("DELETE", `admin/tenants/${encodeURIComponent(name)}`);
  }

  zones(): Promise<Page<Zone>> {
    return pageOf(
      this.requester,
      "admin/zones",
      { limit: PAGE_SIZE },
      (it: { zones: Zone[] }) => it.zones,
    );
  }

  zone(name: string): Promise<Zone & { shards: ZoneOnShard[] }> {
    return this.requester.json("GET", `admin/zones/${encodeURIComponent(name)}`);
  }

  async createZone(json: Pick<Zone, "name" | "privacy" | "tarAware">): Promise<void> {
    await this.requester.send("POST", "admin/zones", { json });
  }

  async rotateEpoch(zone: string): Promise<void> {
    await this.requester.send("POST", `admin/zones/${encodeURIComponent(zone)}/rotate-epoch`);
  }

  async jobs(): Promise<Job[]> {
    return (await this.requester.json<{ jobs: Job[] }>("GET", "admin/jobs")).jobs;
  }

  async startJob(kind: "gc" | "scrub"): Promise<void> {
    await this.requester.send("POST", `admin/${kind}`);
  }

  async cancelJob(id: number): Promise<void> {
    await this.requester.send("DELETE", `admin/jobs/${id}`);
  }

  async isCollectionOn(): Promise<boolean> {
    return (await this.requester.json<{ enabled: boolean }>("GET", "admin/collection")).enabled;
  }

  async damagedBlobs(): Promise<string[]> {
    return (await this.requester.json<{ blobs: string[] }>("GET", "admin/damaged")).blobs;
  }

  damaged(): Promise<Page<DamagedObject>> {
    return pageOf(
      this.requester,
      "admin/damaged",
      {},
      (it: { damaged: DamagedObject[] }) => it.damaged,
    );
  }
}
