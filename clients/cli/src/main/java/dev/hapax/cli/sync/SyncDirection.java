package dev.hapax.cli.sync;

import dev.hapax.cli.output.Progress;
import java.io.IOException;

/** One direction of a sync. Names are relative to the folder and to the prefix. */
interface SyncDirection {
  /** What the target lacked. */
  enum Difference {
    NONE,
    /** The target lacked a folder, a mode or a time. */
    METADATA,
    CONTENT
  }

  SyncPlan plan();

  long sizeOf(String name);

  /** Is called before any change to the target, if there may be one. */
  default void begin() throws IOException {}

  /** Copies one name. A dry run only compares, but also throws if the name cannot be copied. */
  Difference copy(String name, Progress progress) throws IOException;

  /** Deletes one name. A folder comes after its contents. */
  void delete(String name) throws IOException;

  /** Is called after {@link #begin}, whatever has failed since. */
  default void finish(boolean deletedSurplus) {}
}
