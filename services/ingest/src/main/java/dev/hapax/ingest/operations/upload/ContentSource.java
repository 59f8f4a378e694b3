package dev.hapax.ingest.operations.upload;

import java.util.Optional;

/** Feeds an upload's content to the enclave, within the node's memory limits. */
interface ContentSource extends AutoCloseable {
  /** Starts the commit of each window as it closes, except for the last, which it returns. */
  Optional<PendingWindow> feedAll();

  /** Waits until every window before the last is committed. */
  void awaitWindows();

  /** Gives back the source's memory. A window in flight gives back its own when it ends. */
  @Override
  void close();
}
