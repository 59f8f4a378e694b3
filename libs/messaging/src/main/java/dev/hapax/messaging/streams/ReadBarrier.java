package dev.hapax.messaging.streams;

import java.util.concurrent.CompletableFuture;

/** Tells how far a partition's state must have got before it may answer a read. */
interface ReadBarrier extends AutoCloseable {
  /** The position lies past every command that was answered before this call. */
  CompletableFuture<Long> positionOf(int partition);

  @Override
  void close();
}
