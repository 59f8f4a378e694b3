import { ApiError, errorIn, type Requester, urlOf } from "../api/request";
import { objectPath } from "../api/tenant";

export interface Upload {
  bucket: string;
  key: string;
  file: File;
  /** Otherwise an object of that key is left alone. */
  replaces: boolean;
  sentBytes: number;
  cancelling: AbortController;
}

/** With XMLHttpRequest, since fetch tells nothing of an upload's progress. */
export function send(requester: Requester, upload: Upload, onProgress: () => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", urlOf(objectPath(upload.bucket, upload.key)));
    request.setRequestHeader("Authorization", `Bearer ${requester.token}`);
    if (!upload.replaces) request.setRequestHeader("If-None-Match", "*");
    request.upload.onprogress = ({ loaded }) => {
      upload.sentBytes = loaded;
      onProgress();
    };
    request.onload = () => {
      if (request.status === 200 || request.status === 201) resolve();
      else reject(errorIn(request.status, request.responseText));
    };
    request.onerror = () =>
      reject(
        new ApiError(0, "unreachable", "The connection broke, or the file could not be read."),
      );
    request.onabort = () => reject(new ApiError(0, "cancelled", "Cancelled."));
    upload.cancelling.signal.onabort = () => request.abort();
    request.send(upload.file);
  });
}
