package dev.hapax.sdk;

/** A difference between two snapshots. The file is the later one's, unless it was removed. */
public record FileChange(Kind kind, SnapshotFile file) {
  public enum Kind {
    ADDED,
    REMOVED,
    /** The file's content or type has changed. */
    MODIFIED,
    /** Only the file's mode, owner, time or attributes have changed. */
    METADATA
  }
}
