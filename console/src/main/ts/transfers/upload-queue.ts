import { ApiError, type Requester } from "../api/request";
import { messageOf } from "../ui/notices";
import { send, type Upload } from "./upload";

/** A browser has six connections to a server. The rest are for the pages. */
const AT_ONCE = 3;

export interface FailedUpload {
  upload: Upload;
  message: string;
  exists: boolean;
}

/** The uploads of a session. They go on while other pages are shown.  */
export class UploadQueue extends EventTarget {
  readonly running = new Set<Upload>();
  readonly failed = new Set<FailedUpload>();
  waiting: Upload[] = [];
  stored = 0;
  storedBytes = 0;

  constructor(private readonly requester: Requester) {
    super();
  }

  isBusy(): boolean {
    return this.running.size > 0;
  }

  add(uploads: Pick<Upload, "bucket" | "key" | "file" | "replaces">[]): void {
    this.waiting = this.waiting.concat(
      uploads.map((it) => ({ ...it, sentBytes: 0, cancelling: new AbortController() })),
    );
    this.advance();
  }

  /** One that was refused because its key exists now replaces that object. */
  retry(failures: FailedUpload[]): void {
    failures.forEach((it) => this.failed.delete(it));
    this.add(
      failures.map(({ upload, exists }) => ({ ...upload, replaces: upload.replaces || exists })),
    );
  }

  cancelAll(): void {
    for (const upload of this.waiting.splice(0))
      this.failed.add({ upload, message: "Cancelled.", exists: false });
    this.running.forEach((it) => it.cancelling.abort());
  }

  forgetFinished(): void {
    this.failed.clear();
    this.stored = this.storedBytes = 0;
    this.tell("change");
  }

  private advance(): void {
    for (const upload of this.waiting.splice(0, AT_ONCE - this.running.size)) void this.run(upload);
    this.tell("change");
    if (!this.isBusy()) this.tell("idle");
  }

  private async run(upload: Upload): Promise<void> {
    this.running.add(upload);
    try {
      await send(this.requester, upload, () => this.tell("progress"));
      this.stored++;
      this.storedBytes += upload.file.size;
    } catch (error) {
      const exists = error instanceof ApiError && error.status === 412;
      this.failed.add({
        upload,
        exists,
        message: exists ? "An object of this name exists." : messageOf(error),
      });
    }
    this.running.delete(upload);
    this.advance();
  }

  private tell(type: "change" | "progress" | "idle"): void {
    this.dispatchEvent(new Event(type));
  }
}
