import { type Requester, urlOf } from "../api/request";
import { objectPath } from "../api/tenant";
import { h } from "../ui/dom";
import { notify } from "../ui/notices";

/** Longer than the server takes to begin an answer. Removing the frame ends no download that has begun. */
const FRAME_MILLIS = 10 * 60_000;

let frames = 0;

/** Through a form, so that the browser streams the object to disk and the token is in no URL. */
export async function download(
  requester: Requester,
  bucket: string,
  { key, size, version }: { key: string; size: number; version?: string },
): Promise<void> {
  // No script can read the form's answer, so the first byte is tried here, for a clear error.
  const headers: Record<string, string> = size > 0 ? { Range: "bytes=0-0" } : {};
  await (
    await requester.send("GET", objectPath(bucket, key), { query: { version }, headers })
  ).body?.cancel();

  const frame = h("iframe", { name: `download-${++frames}`, hidden: true });
  const action = urlOf(objectPath(bucket, key, "downloads"), { version }).href;
  const form = h(
    "form",
    { method: "post", action, target: frame.name, hidden: true },
    h("input", { type: "hidden", name: "access_token", value: requester.token }),
  );
  document.body.append(frame, form);
  // A file loads nothing into the frame. An error does, under an origin of its own.
  frame.onload = () => {
    if (!frame.contentDocument) notify("The download did not start. Try it again.");
  };
  form.submit();
  form.remove();
  setTimeout(() => frame.remove(), FRAME_MILLIS);
}
