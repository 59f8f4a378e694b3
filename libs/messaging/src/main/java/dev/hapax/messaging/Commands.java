package dev.hapax.messaging;

import java.util.concurrent.CompletableFuture;

/** Sends commands to a service's topics. */
public interface Commands {
  /**
   * Completes with the reply, once that is sure to hold. If it fails, the command may still take
   * effect.
   */
  CompletableFuture<byte[]> send(String topic, int partition, byte[] command);
}
