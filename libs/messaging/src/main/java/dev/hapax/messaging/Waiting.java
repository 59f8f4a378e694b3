package dev.hapax.messaging;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaException;

/** Blocking waits that end in a result or a {@link Refusal}. */
public final class Waiting {
  private Waiting() {}

  /** Rethrows what the task threw, if that was unchecked and not Kafka's. */
  public static <T> T get(Future<T> future, Duration limit, String what) {
    try {
      return future.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw timedOut(what, limit);
    } catch (InterruptedException e) {
      throw interrupted(what);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      if (cause instanceof RuntimeException unchecked && !(cause instanceof KafkaException)) {
        throw unchecked;
      }
      throw new Refusal(Reason.UNAVAILABLE, what + " failed: " + cause.getMessage(), e);
    }
  }

  public static void until(BooleanSupplier condition, Duration limit, String what) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      long waited = System.nanoTime() - start;
      if (waited > limit.toNanos()) {
        throw timedOut(what, limit);
      }
      // The pause grows, so that a short wait ends promptly and a long one is cheap.
      pause(Duration.ofNanos(Math.clamp(waited / 16, 500_000, 50_000_000)), what);
    }
  }

  public static void acquire(Semaphore permits, int count, Duration limit, String what) {
    try {
      if (!permits.tryAcquire(count, limit.toMillis(), TimeUnit.MILLISECONDS)) {
        throw timedOut(what, limit);
      }
    } catch (InterruptedException e) {
      throw interrupted(what);
    }
  }

  public static void pause(Duration time, String what) {
    try {
      Thread.sleep(time);
    } catch (InterruptedException e) {
      throw interrupted(what);
    }
  }

  /** Returns the queue's next element, or nothing after the limit. */
  public static <T> Optional<T> poll(BlockingQueue<T> queue, Duration limit) {
    try {
      return Optional.ofNullable(queue.poll(limit.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      throw interrupted("a queue");
    }
  }

  /** Returns after the limit, whether the latch has opened or not. */
  public static void atMost(CountDownLatch latch, Duration limit) {
    try {
      var _ = latch.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public static void join(Thread thread, Duration limit) {
    try {
      var _ = thread.join(limit);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Refusal timedOut(String what, Duration limit) {
    return Refusal.unavailable(
        "gave up waiting for %s after %d s".formatted(what, limit.toSeconds()));
  }

  private static Refusal interrupted(String what) {
    Thread.currentThread().interrupt();
    return Refusal.unavailable("stopped while waiting for " + what);
  }
}
