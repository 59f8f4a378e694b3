package dev.hapax.cli.sync;

import dev.hapax.cli.files.KeyPaths;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.sync.SyncDirection.Difference;

/** Prints and counts what a sync does. It is thread-safe. */
final class SyncReport {
  private final Output output;
  private final String copyAction;
  private final boolean dryRun;
  private long copied;
  private long unchanged;
  private long deleted;
  private long skipped;
  private long updated;

  SyncReport(Output output, boolean upload, boolean dryRun) {
    this.output = output;
    this.dryRun = dryRun;
    copyAction = upload ? "upload" : "download";
  }

  synchronized void compared(String name, Difference difference) {
    if (difference == Difference.CONTENT) {
      copied++;
      print(copyAction, name);
    } else if (!KeyPaths.isFolder(name)) {
      unchanged++;
    }
    if (difference == Difference.METADATA) {
      updated++;
      print("update", name);
    }
  }

  synchronized void deleted(String name) {
    if (KeyPaths.isFolder(name)) {
      updated++;
    } else {
      deleted++;
    }
    print("delete", name);
  }

  /** Warns at once, but fails the run only at its end, so that deletions still happen. */
  synchronized void skipped(String what) {
    skipped++;
    output.warn("skipped " + what);
  }

  void failed(String name, Exception cause) {
    output.fail(Failure.of(cause).about(name));
  }

  synchronized void summarize() {
    if (skipped > 0 && !output.hasFailed()) {
      output.fail(Failure.failed("the sync is incomplete: " + skipped + " skipped"));
    }
    output.confirm(
        Output.fields(
            "copied",
            copied,
            "unchanged",
            unchanged,
            "deleted",
            deleted,
            "skipped",
            skipped,
            "updated",
            updated,
            "complete",
            !output.hasFailed(),
            "dryRun",
            dryRun),
        "%s%s copied, %s unchanged, %s deleted, %s skipped, %s updated%s"
            .formatted(
                dryRun ? "dry run: " : "",
                copied,
                unchanged,
                deleted,
                skipped,
                updated,
                output.hasFailed() ? "; INCOMPLETE" : ""));
  }

  private void print(String action, String name) {
    output.confirm(
        Output.fields("action", action, "name", name),
        (dryRun ? "would " : "") + action + " " + name);
  }
}
