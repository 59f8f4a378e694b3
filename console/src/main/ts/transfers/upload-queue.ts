import type { TenantApi } from "../api/tenant";
import type { Upload } from "./upload";
import { attempt, cancelled, type FailedUpload } from "./upload-attempt";

/** A browser has six connections to a server. The rest are for the pages. */
const AT_ONCE = 3;

/** The uploads of a session. They go on while other pages are shown.  */
export class UploadQueue extends EventTarget {
  readonly running = new Set<Upload>();
  readonly failed = new Set<FailedUpload>();
  waiting: Upload[] = [];
  stored = 0;
  storedBytes = 0;

  constructor(private readonly tenant: TenantApi) {
    super();
  }

  isBusy(): boolean {
    return this.running.size > 0;
  }

  add(uploads: Omit<Upload, "sentBytes" | "cancelling">[]): void {
    this.waiting = this.waiting.concat(
      uploads.map((it) => ({ ...it, sentBytes: 0, cancelling: new AbortController() })),
    );
    this.advance();
  }

  retry(failures: FailedUpload[]): void {
    failures.forEach((it) => this.failed.delete(it));
    this.add(failures.map((it) => it.upload));
  }

  /** An upload that is already being stored finishes, and is counted. */
  cancelAll(): void {
    for (const upload of this.waiting.splice(0)) this.failed.add(cancelled(upload));
    this.running.forEach((it) => it.cancelling.abort());
    this.tell("change");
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
    const failure = await attempt(this.tenant, upload, () => this.tell("progress"));
    if (failure) {
      this.failed.add(failure);
    } else {
      this.stored++;
      this.storedBytes += upload.file.size;
    }
    this.running.delete(upload);
    this.advance();
  }

  private tell(type: "change" | "progress" | "idle"): void {
    this.dispatchEvent(new Event(type));
  }
}
