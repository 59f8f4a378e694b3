package dev.hapax.messaging.internals;

import java.time.Duration;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * What is known of the calling stream thread. All its tasks share one consumer and one transaction.
 */
public final class StreamThreads {
  private static final ThreadLocal<NavigableSet<Integer>> PARTITIONS =
      ThreadLocal.withInitial(ConcurrentSkipListSet::new);
  private static final ThreadLocal<Long> COMMIT_NANOS = ThreadLocal.withInitial(System::nanoTime);

  private StreamThreads() {}

  /** Each task adds its partition to this set when it starts, and removes it when it closes. */
  public static NavigableSet<Integer> partitions() {
    return PARTITIONS.get();
  }

  /**
   * Returns the thread's name in its consumer group. Streams appends its number to the node's name.
   */
  public static String groupInstanceId(String node) {
    String thread = Thread.currentThread().getName();
    return node + thread.substring(thread.lastIndexOf('-'));
  }

  public static Duration sinceLastCommit() {
    return Duration.ofNanos(System.nanoTime() - COMMIT_NANOS.get());
  }

  static void noteCommit() {
    COMMIT_NANOS.set(System.nanoTime());
  }
}
