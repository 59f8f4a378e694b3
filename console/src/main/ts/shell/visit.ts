import type { OperatorApi } from "../api/operator";
import type { TenantApi } from "../api/tenant";
import type { Identity } from "../api/types";
import type { UploadQueue } from "../transfers/upload-queue";
import type { Child } from "../ui/dom";

/** What lasts from signing in to signing out. */
export interface Session {
  identity: Identity;
  tenant: TenantApi;
  operator: OperatorApi;
  uploads: UploadQueue;
}

/** What a page is drawn from. */
export interface Visit extends Session {
  query: URLSearchParams;
  /** Aborted when the page is left. */
  signal: AbortSignal;
}

export type View = (visit: Visit) => Child[];

/** Names go in the query, where no character means anything. */
export function linkTo(page: string, query: Record<string, string> = {}): string {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${page}${given && `?${given}`}`;
}

export function currentPlace(): { page: string; query: URLSearchParams } {
  const [, page = "", query = ""] = /^#\/([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { page, query: new URLSearchParams(query) };
}
