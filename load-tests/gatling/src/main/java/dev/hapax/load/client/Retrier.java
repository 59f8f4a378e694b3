package dev.hapax.load.client;

import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Spreads operations over the nodes, and after a setback tries the next one. */
public final class Retrier {
  private static final long FIRST_BACK_OFF = Duration.ofMillis(50).toNanos();
  private static final long MAX_BACK_OFF = Duration.ofSeconds(1).toNanos();
  // Without this, every client would soon be waiting for the one frozen node.
  private static final long SHUN = Duration.ofSeconds(5).toNanos();

  interface Attempt<T> {
    T at(URI node) throws Setback;
  }

  private final Target target;
  private final AtomicInteger turn = new AtomicInteger();
  private final Map<URI, Long> silentAt = new ConcurrentHashMap<>();
  private final LongAdder retries = new LongAdder();

  public Retrier(Target target) {
    this.target = target;
  }

  public long retries() {
    return retries.sum();
  }

  <T> T persist(String subject, Attempt<T> attempt) {
    long start = System.nanoTime();
    long backOff = FIRST_BACK_OFF;
    for (int index = firstChoice(); ; index++) {
      URI node = node(index);
      try {
        return attempt.at(node);
      } catch (Setback setback) {
        if (!setback.answered()) {
          silentAt.put(node, System.nanoTime());
        }
        if (System.nanoTime() - start >= target.patience().toNanos()) {
          String cause = "out of patience; " + node + " gave: " + setback.getMessage();
          throw new Failure(Failure.Kind.UNAVAILABLE, subject, cause);
        }
      }
      retries.increment();
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(backOff / 2, backOff));
      backOff = Math.min(MAX_BACK_OFF, 2 * backOff);
    }
  }

  private int firstChoice() {
    int first = turn.getAndUpdate(index -> (index + 1) % target.nodes().size());
    for (int index = first; index < first + target.nodes().size(); index++) {
      Long silent = silentAt.get(node(index));
      if (silent == null || System.nanoTime() - silent > SHUN) {
        return index;
      }
    }
    return first;
  }

  private URI node(int index) {
    return target.nodes().get(index % target.nodes().size());
  }
}
