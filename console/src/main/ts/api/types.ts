// The parts of /v1/openapi.json that the console reads.

export interface Attestation {
  simulated: boolean;
  measurement: string;
  clusterId: string | null;
}

export interface KeyLimits {
  buckets?: string[];
  prefixes?: string[];
  actions?: string[];
  expires?: string;
}

export interface Identity {
  operator: boolean;
  tenant: string | null;
  accessKeyId: string | null;
  limits: KeyLimits;
}

export interface AccessKey extends KeyLimits {
  accessKeyId: string;
  label: string;
  created: string;
  /** Of the OIDC token that made it. Such a key needs renewing daily. */
  subject?: string;
}

export interface Secrets {
  token: string;
  accessKeyId: string;
  secretAccessKey: string;
}

export type Versioning = "off" | "enabled" | "suspended";

export interface Bucket {
  name: string;
  mode: "gateway" | "sealed" | "client-encrypted";
  created: string;
  versioning: Versioning;
  objectLock: boolean;
}

export interface StoredObject {
  key: string;
  size: number;
  etag: string;
  modified: string;
}

export interface Version {
  key: string;
  version: string;
  latest: boolean;
  deleteMarker: boolean;
  nullVersion: boolean;
  size: number;
  modified: string;
  retention: string | null;
  retainUntil: string | null;
  legalHold: boolean;
}

export interface TenantLimits {
  quotaBytes: number | null;
  quotaObjects: number | null;
  requestsPerSecond: number | null;
  bytesPerSecond: number | null;
  concurrentRequests: number | null;
  suspended: boolean;
}

export interface Usage extends TenantLimits {
  logicalBytes: number;
  objects: number;
  buckets: number;
  uploads: number;
  uploadBytes: number;
  byteHours: number;
  requests: number;
  bytesIn: number;
  bytesOut: number;
}

export interface Tenant extends Usage {
  name: string;
  zone: string;
}

export interface Sizes {
  logicalBytes: number;
  uploadBytes: number;
  deletedBytes: number;
  uncompressedBytes: number;
  storedBytes: number;
}

export interface Sample extends Sizes {
  time: string;
}

export interface Stats extends Sizes {
  objects: number;
  damagedSegments: number;
}

export interface Shard {
  shard: number;
  lag: number;
  offeredChunks: number;
  lookups: number;
  storedBytes: number;
  indexEntries: number;
  damagedSegments: number;
}

export interface Zone {
  name: string;
  privacy: { policy: string } & Record<string, string | number | boolean>;
  compressionLevel: number;
  tarAware: boolean;
  crossTenantClaims: boolean;
}

export interface ZoneOnShard {
  epoch: number;
  indexEntries: number;
  rotating: boolean;
  retaggedEntries: number;
}

export interface Job {
  id: number;
  kind: string;
  state: "running" | "done" | "failed";
  started: string;
  updated: string;
  progress?: { phase: string; done: number; total: number };
  error?: string;
  figures: Record<string, number | string>;
}

export interface DamagedObject {
  tenant: string;
  bucket: string;
  key: string;
  versionId?: string;
  remedy: string;
}

/** Some entries of a listing, and the way to the rest if there is one. */
export interface Page<T> {
  items: T[];
  more: (() => Promise<Page<T>>) | null;
}
