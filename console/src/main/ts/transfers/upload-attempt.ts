import { ApiError } from "../api/request";
import type { TenantApi } from "../api/tenant";
import { describe, nullVersionIn } from "../tenant/delete-effects";
import { messageOf } from "../ui/notices";
import { isSmall, send, Unconfirmed, type Upload } from "./upload";

const EXISTS = "An object of this name exists.";

export interface FailedUpload {
  /** As a retry would send it. */
  upload: Upload;
  message: string;
  /** One that "needs consent" would destroy something. An "unconfirmed" one may have been stored. */
  kind: "needs consent" | "unconfirmed" | "not stored";
}

/** Cancelling also takes back the consent to replace. */
export function cancelled(upload: Upload): FailedUpload {
  return { upload: { ...upload, replaces: false }, message: "Cancelled.", kind: "not stored" };
}

/** Returns null if the file was stored. */
export async function attempt(
  tenant: TenantApi,
  upload: Upload,
  onProgress: () => void,
): Promise<FailedUpload | null> {
  try {
    const message = await objectionTo(tenant, upload);
    if (message) return needsConsent(upload, message);
    await send(tenant.requester, upload, onProgress);
    return null;
  } catch (error) {
    if (error instanceof Unconfirmed)
      return { upload, message: error.message, kind: "unconfirmed" };
    if (upload.cancelling.signal.aborted) return cancelled(upload);
    if (error instanceof ApiError && error.status === 412)
      return failedCondition(tenant, upload).catch(() => notStored(upload, error.message));
    return notStored(upload, messageOf(error));
  }
}

/**
 * With versioning suspended, an upload can destroy an old version even if the key shows no object.
 * And the server would refuse a large file only after all of it had been sent.
 */
async function objectionTo(tenant: TenantApi, upload: Upload): Promise<string | null> {
  const { bucket, key, versioning, replaces } = upload;
  if (replaces || versioning === "enabled" || (versioning === "off" && isSmall(upload)))
    return null;
  try {
    const history = await tenant.history(bucket, key);
    const lost = nullVersionIn(history);
    if (lost && versioning === "suspended")
      return `Versioning is suspended, so this destroys the ${describe(lost)}.`;
    return history[0]?.deleteMarker === false ? EXISTS : null;
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "forbidden")) throw error;
    return versioning === "suspended"
      ? "Versioning is suspended, so this may destroy a version that your key cannot list."
      : null;
  }
}

/** Both of an upload's conditions fail with the same status, so the bucket tells which it was. */
async function failedCondition(tenant: TenantApi, upload: Upload): Promise<FailedUpload> {
  const { versioning } = await tenant.bucket(upload.bucket);
  return versioning === upload.versioning
    ? needsConsent(upload, EXISTS)
    : notStored(
        { ...upload, versioning, replaces: false },
        `The bucket's versioning is now ${versioning}.`,
      );
}

function needsConsent(upload: Upload, message: string): FailedUpload {
  return { upload: { ...upload, replaces: true }, message, kind: "needs consent" };
}

function notStored(upload: Upload, message: string): FailedUpload {
  return { upload, message, kind: "not stored" };
}
