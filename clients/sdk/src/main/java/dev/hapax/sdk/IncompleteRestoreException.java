package dev.hapax.sdk;

import java.io.IOException;

/** A restore has run to its end, but some files are missing or lack some of their metadata. */
public final class IncompleteRestoreException extends IOException {
  public IncompleteRestoreException(long problems) {
    super(
        "the restore met %d %s; all else has come back"
            .formatted(problems, problems == 1 ? "problem" : "problems"));
  }
}
