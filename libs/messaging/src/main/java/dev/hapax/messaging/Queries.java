package dev.hapax.messaging;

import java.util.function.Function;

/** Queries the committed state of a service's partitions. */
public interface Queries {
  /** A fresh query sees every command that was answered before it began. */
  <T> T ask(int partition, boolean fresh, byte[] query, Function<byte[], T> decoder);
}
