package dev.hapax.sdk;

/** A listener for the progress of a backup, restore or check. Any thread may call it. */
public interface BackupListener {
  BackupListener NONE = new BackupListener() {};

  /** Something is wrong with this file, and the work goes on. */
  default void problem(String path, String reason) {}

  /** A dry run has read this file, since it is new or may have changed. */
  default void read(String path, long size) {}

  /** Reports that this many more bytes of files are done. */
  default void progress(long bytes) {}

  /** Reports an estimate of the bytes in all. */
  default void total(long bytes) {}

  /** Returns whether to call {@link #total}, for which a backup must walk its folders twice. */
  default boolean wantsTotal() {
    return false;
  }
}
