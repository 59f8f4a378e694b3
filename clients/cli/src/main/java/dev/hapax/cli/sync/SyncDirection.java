package dev.hapax.cli.sync;

import dev.hapax.cli.output.Progress;
import java.io.IOException;

/** One way of a sync. Names are relative to the folder and to the prefix. */
interface SyncDirection {
  /** What the target lacked. */
  enum Difference {
    NONE,
    /** A folder, a mode or a time. */
    METADATA,
    CONTENT
  }

  SyncPlan plan();

  long sizeOf(String name);

  /** Comes before any change to the target, if there may be one. */
  default void begin() throws IOException {}

  /** A dry run only compares, but throws too if the name cannot be copied. */
  Difference copy(String name, Progress progress) throws IOException;

  /** A folder comes after what was in it. */
  void delete(String name) throws IOException;

  /** Follows {@link #begin}, whatever has failed since. */
  default void finish(boolean deletedSurplus) {}
}
