import type { Identity } from "../api/types";
import { shardsPage } from "../operator/shards";
import { storagePage } from "../operator/storage";
import { tenantsPage } from "../operator/tenants";
import { upkeepPage } from "../operator/upkeep";
import { zonesPage } from "../operator/zones";
import { bucketsPage } from "../tenant/buckets";
import { keysPage } from "../tenant/keys";
import { usagePage } from "../tenant/usage";
import { enclavePage } from "./enclave";
import type { View } from "./visit";

export interface Section {
  page: string;
  title: string;
  view: View;
}

const TENANT: Section[] = [
  { page: "buckets", title: "Buckets", view: bucketsPage },
  { page: "keys", title: "Keys", view: keysPage },
  { page: "usage", title: "Usage", view: usagePage },
];

const OPERATOR: Section[] = [
  { page: "storage", title: "Storage", view: storagePage },
  { page: "shards", title: "Shards", view: shardsPage },
  { page: "tenants", title: "Tenants", view: tenantsPage },
  { page: "zones", title: "Zones", view: zonesPage },
  { page: "upkeep", title: "Upkeep", view: upkeepPage },
];

export function sectionsFor({ tenant, operator }: Identity): Section[] {
  return [
    ...(tenant === null ? [] : TENANT),
    ...(operator ? OPERATOR : []),
    { page: "enclave", title: "Enclave", view: enclavePage },
  ];
}
