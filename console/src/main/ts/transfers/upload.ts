import { ApiError, errorIn, mayHaveTakenEffect, type Requester, urlOf } from "../api/request";
import { bucketPath, IF_VERSIONING, objectPath } from "../api/tenant";
import type { Versioning } from "../api/types";

/** A file up to this size goes in one request, which Cancel does not stop. */
const SMALL_BYTES = 1024 * 1024;

export interface Upload {
  bucket: string;
  key: string;
  file: File;
  /** As the page showed it. The server refuses the upload if it has changed. */
  versioning: Versioning;
  /** Whether the user has agreed to destroy what the key holds. */
  replaces: boolean;
  sentBytes: number;
  cancelling: AbortController;
}

/** The request that stores the object got no clear answer. */
export class Unconfirmed extends Error {}

export function isSmall({ file }: Upload): boolean {
  return file.size <= SMALL_BYTES;
}

/**
 * A browser cannot tell whether a request that it aborts has reached the server in full. So the
 * request that stores the object is never aborted, and a large file goes ahead of it, as a part.
 */
export async function send(
  requester: Requester,
  upload: Upload,
  onProgress: () => void,
): Promise<void> {
  const { bucket, key, file, versioning, replaces, cancelling } = upload;
  const sameVersioning = { [IF_VERSIONING]: versioning };
  const headers =
    replaces || versioning === "enabled"
      ? sameVersioning
      : { ...sameVersioning, "If-None-Match": "*" };
  const object = objectPath(bucket, key);

  async function commit(request: () => Promise<unknown>): Promise<void> {
    cancelling.signal.throwIfAborted();
    try {
      await request();
    } catch (error) {
      throw mayHaveTakenEffect(error)
        ? new Unconfirmed(`${error.message} It may have been stored.`)
        : error;
    }
  }

  function put(
    path: string,
    given: Record<string, string>,
    body: Blob,
    signal?: AbortSignal,
  ): Promise<string> {
    const all = { ...given, Authorization: `Bearer ${requester.token}` };
    return putWithProgress(urlOf(path), all, body, signal, (sent) => {
      upload.sentBytes = sent;
      onProgress();
    });
  }

  if (isSmall(upload)) return commit(() => put(object, headers, file));

  const uploads = `${bucketPath(bucket)}/uploads`;
  const json = { key, contentType: file.type || undefined };
  const path = `${uploads}/${(await requester.json<{ id: string }>("POST", uploads, { json })).id}`;
  try {
    const part = await put(`${path}/parts/1`, sameVersioning, file, cancelling.signal);
    const parts: unknown[] = [JSON.parse(part)];
    await commit(() => requester.send("POST", `${path}/complete`, { headers, json: { parts } }));
  } catch (error) {
    // If this fails too, collection removes the upload in time.
    await requester.send("DELETE", path).catch(() => undefined);
    throw error;
  }
}

/** With XMLHttpRequest, since fetch tells nothing of an upload's progress. Returns the answer. */
function putWithProgress(
  url: URL,
  headers: Record<string, string>,
  body: Blob,
  signal: AbortSignal | undefined,
  onProgress: (sentBytes: number) => void,
): Promise<string> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onload = () => {
      if (request.status === 200 || request.status === 201) resolve(request.responseText);
      else reject(errorIn(request.status, request.responseText));
    };
    request.onerror = () =>
      reject(
        new ApiError(0, "unreachable", "The connection broke, or the file could not be read."),
      );
    request.onabort = () => reject(new ApiError(0, "cancelled", "Cancelled."));
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}
