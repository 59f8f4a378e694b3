package dev.hapax.cli.sync;

import dev.hapax.cli.output.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Map;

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

  /** Returns whether {@link #copy} will want the object's metadata before anything else. */
  boolean compares(String name);

  /** Returns whether the name can be {@linkplain #copyTogether copied together} with others. */
  default boolean fitsBatch(String name) {
    return false;
  }

  /**
   * Returns the names that it has copied. It reports no failure, since {@link #copy} gets the rest.
   */
  default Map<String, Difference> copyTogether(List<String> names) {
    return Map.of();
  }

  /** Copies one name. A dry run only compares, but also throws if the name cannot be copied. */
  Difference copy(String name, Progress progress) throws IOException;

  /** Deletes one name. A folder comes after its contents. */
  void delete(String name) throws IOException;

  /** Is called after {@link #begin}, whatever has failed since. */
  default void finish(boolean deletedSurplus) {}
}
