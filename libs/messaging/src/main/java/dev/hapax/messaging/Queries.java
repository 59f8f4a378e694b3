package dev.hapax.messaging;

import java.util.function.Function;

/** Queries the state of a service's partitions. No crash undoes what a query has seen. */
public interface Queries {
  /** A fresh query sees every command that was answered before it began. */
  <T> T ask(int partition, boolean fresh, byte[] query, Function<byte[], T> decoder);
}
