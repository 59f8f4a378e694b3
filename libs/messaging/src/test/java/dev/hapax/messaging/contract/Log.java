package dev.hapax.messaging.contract;

import dev.hapax.messaging.state.StateView;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The log and the node that run the machines of {@link StateMachineContract}. */
public interface Log extends AutoCloseable {
  int PARTITIONS = 2;

  CompletableFuture<byte[]> send(int partition, byte[] command);

  byte[] ask(int partition, boolean fresh, Function<StateView, byte[]> query);

  /** Blocks the test or a machine. A simulated log makes progress only during such waits. */
  <T> T await(CompletableFuture<T> future);

  void pause(Duration time);

  /** Blocks the calling machine for good, so that {@link #crash} finds it there. */
  void hang();

  /**
   * Replaces the node, whose machine hangs, with one that has the same files. Nothing is closed.
   */
  void crash();

  /** Closes the machines, and starts others on a node that has no files yet. */
  void moveToEmptyNode();

  @Override
  void close();
}
