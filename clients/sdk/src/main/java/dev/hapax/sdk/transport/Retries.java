package dev.hapax.sdk.transport;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Retries transient failures with growing pauses, and turns refusals into the SDK's exception. */
public record Retries(int retries, Consumer<String> notices) {
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final long LONGEST_PAUSE_MILLIS = 8000;
  private static final Set<Reason> TRANSIENT =
      Set.of(
          Reason.UNAVAILABLE,
          Reason.NOT_READY,
          Reason.NO_SUCH_HANDLE,
          Reason.KEYS_NEEDED,
          Reason.OUTDATED,
          Reason.KEY_ROTATED,
          Reason.RATE_LIMITED,
          Reason.TIMEOUT);

  public static <T> T once(Supplier<T> action) {
    return new Retries(0, _ -> {}).get(action);
  }

  /** Returns whether the same request may succeed in a moment. */
  public static boolean mayPass(Refusal refusal) {
    return TRANSIENT.contains(refusal.reason());
  }

  public <T> T get(Supplier<T> action) {
    long pause = FIRST_PAUSE_MILLIS;
    for (int failures = 0; ; failures++) {
      try {
        return action.get();
      } catch (Refusal refusal) {
        if (failures == retries || !mayPass(refusal)) {
          throw Failures.of(refusal);
        }
        notices.accept("Trying again: " + refusal.getMessage());
        try {
          // The jitter keeps clients that failed together from returning together.
          Thread.sleep(pause + ThreadLocalRandom.current().nextLong(pause / 4));
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw Failures.of(refusal);
        }
        pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
      }
    }
  }

  public void run(Runnable action) {
    var _ =
        get(() -> {
          action.run();
          return true;
        });
  }

  /** If a repeat finds the thing gone, the attempt whose answer was lost has deleted it. */
  public void delete(Runnable action, Reason gone) {
    var _ =
        deleteAndGet(
            () -> {
              action.run();
              return true;
            },
            gone);
  }

  /** Runs a delete as {@link #delete} does, and returns its answer unless that was lost. */
  public <T> Optional<T> deleteAndGet(Supplier<T> action, Reason gone) {
    var attempts = new AtomicInteger();
    return get(() -> {
      boolean repeat = attempts.getAndIncrement() > 0;
      try {
        return Optional.of(action.get());
      } catch (Refusal refusal) {
        if (!repeat || refusal.reason() != gone) {
          throw refusal;
        }
        return Optional.empty();
      }
    });
  }
}
