package dev.hapax.sdk;

/** A difference between two snapshots. The file is the later one's, unless it was removed. */
public record FileChange(Kind kind, SnapshotFile file) {
  public enum Kind {
    ADDED,
    REMOVED,
    /** Its content or its type. */
    MODIFIED,
    /** Only its mode, owner, time or attributes. */
    METADATA
  }
}
