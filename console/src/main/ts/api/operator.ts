import { KeysApi } from "./keys";
import { PAGE_SIZE, pageOf } from "./paging";
import type { Requester } from "./request";
import type {
  DamagePage,
  DamagedObject,
  History,
  Job,
  JobList,
  NewTenant,
  NewZone,
  Page,
  Sample,
  Secrets,
  Shard,
  ShardList,
  Stats,
  Switch,
  Tenant,
  TenantLimits,
  TenantPage,
  Zone,
  ZonePage,
  ZoneState,
} from "./types";

export class OperatorApi {
  constructor(private readonly requester: Requester) {}

  stats(): Promise<Stats> {
    return this.requester.json("GET", "admin/stats");
  }

  async history(span: string): Promise<Sample[]> {
    const query = { span };
    return (await this.requester.json<History>("GET", "admin/history", { query })).samples;
  }

  async shards(): Promise<Shard[]> {
    return (await this.requester.json<ShardList>("GET", "admin/shards")).shards;
  }

  tenants(): Promise<Page<Tenant>> {
    return pageOf(
      this.requester,
      "admin/tenants",
      { limit: PAGE_SIZE },
      (it: TenantPage) => it.tenants,
    );
  }

  tenant(name: string): Promise<Tenant> {
    return this.requester.json("GET", `admin/tenants/${encodeURIComponent(name)}`);
  }

  keysOf(tenant: string): KeysApi {
    return new KeysApi(this.requester, `admin/tenants/${encodeURIComponent(tenant)}/keys`);
  }

  createTenant(json: NewTenant): Promise<Secrets> {
    return this.requester.json("POST", "admin/tenants", { json });
  }

  async changeTenant(name: string, json: TenantLimits): Promise<void> {
    await this.requester.send("PATCH", `admin/tenants/${encodeURIComponent(name)}`, { json });
  }

  async removeTenant(name: string): Promise<void> {
    await this.requester.send("DELETE", `admin/tenants/${encodeURIComponent(name)}`);
  }

  zones(): Promise<Page<Zone>> {
    return pageOf(this.requester, "admin/zones", { limit: PAGE_SIZE }, (it: ZonePage) => it.zones);
  }

  zone(name: string): Promise<ZoneState> {
    return this.requester.json("GET", `admin/zones/${encodeURIComponent(name)}`);
  }

  async createZone(json: NewZone): Promise<void> {
    await this.requester.send("POST", "admin/zones", { json });
  }

  async rotateEpoch(zone: string): Promise<void> {
    await this.requester.send("POST", `admin/zones/${encodeURIComponent(zone)}/rotate-epoch`);
  }

  async jobs(): Promise<Job[]> {
    return (await this.requester.json<JobList>("GET", "admin/jobs")).jobs;
  }

  async startJob(kind: "gc" | "scrub"): Promise<void> {
    await this.requester.send("POST", `admin/${kind}`);
  }

  async cancelJob(id: number): Promise<void> {
    await this.requester.send("DELETE", `admin/jobs/${id}`);
  }

  async isCollectionOn(): Promise<boolean> {
    return (await this.requester.json<Switch>("GET", "admin/collection")).enabled;
  }

  async damagedBlobs(): Promise<string[]> {
    return (await this.requester.json<DamagePage>("GET", "admin/damaged")).blobs;
  }

  damaged(): Promise<Page<DamagedObject>> {
    return pageOf(this.requester, "admin/damaged", {}, (it: DamagePage) => it.damaged);
  }
}
