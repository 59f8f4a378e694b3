package dev.hapax.cli.sync;

import dev.hapax.cli.output.Progress;
import java.io.IOException;

/** One way of a sync. Names are relative to the folder and to the prefix. */
interface SyncDirection {
  SyncPlan plan();

  long sizeOf(String name);

  /** Throws if the name cannot be copied, so that a dry run says so too. */
  boolean differs(String name) throws IOException;

  void copy(String name, Progress progress) throws IOException;

  void delete(String name) throws IOException;
}
