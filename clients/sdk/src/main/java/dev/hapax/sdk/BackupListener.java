package dev.hapax.sdk;

/** Hears how a backup, a restore or a check is getting on. It may be called on any thread. */
public interface BackupListener {
  BackupListener NONE = new BackupListener() {};

  /** Something is wrong with this file, and the work goes on. */
  default void problem(String path, String reason) {}

  /** A dry run has read this file, since it is new or may have changed. */
  default void read(String path, long size) {}

  /** So many more bytes of files are done. */
  default void progress(long bytes) {}

  /** About how many there are in all. */
  default void total(long bytes) {}

  /** A backup has to walk its folders twice to find that out. */
  default boolean wantsTotal() {
    return false;
  }
}
