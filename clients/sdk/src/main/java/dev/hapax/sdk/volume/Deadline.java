package dev.hapax.sdk.volume;

import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.transport.Retries;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The time limit of one request to the server, counted from the request's start. */
final class Deadline {
  private final Duration limit;
  private final long began = System.nanoTime();

  Deadline(Duration limit) {
    this.limit = limit;
  }

  /** Waits for one signal. On a timeout, the supplier gives the failure to report. */
  @SuppressWarnings("WaitNotInLoop") // The loop is the caller's.
  void await(Condition change, Supplier<Optional<Refusal>> lastFailure) {
    try {
      if (change.awaitNanos(leftNanos()) <= 0) {
        throw timedOut(lastFailure.get());
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  <T> T await(CompletableFuture<T> result, Supplier<Optional<Refusal>> lastFailure) {
    try {
      return result.get(leftNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (TimeoutException e) {
      throw timedOut(lastFailure.get());
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** Retries while the failure may be transient and time is left. */
  <T> T retrying(Supplier<T> attempt, Consumer<Refusal> listener) {
    for (int failures = 0; ; failures++) {
      try {
        return attempt.get();
      } catch (Refusal refusal) {
        if (!Retries.mayPass(refusal)
            || leftNanos() <= 0
            || Thread.currentThread().isInterrupted()) {
          throw refusal;
        }
        listener.accept(refusal);
        pauseAfter(failures);
      }
    }
  }

  /** Backs off, except after a first failure, which is mostly a session that the server closed. */
  static void pauseAfter(int failures) {
    LockSupport.parkNanos(Duration.ofMillis(Math.min(1000, 50L * failures)).toNanos());
  }

  private long leftNanos() {
    return limit.toNanos() - (System.nanoTime() - began);
  }

  private Refusal timedOut(Optional<Refusal> lastFailure) {
    return Refusal.unavailable(
        "gave up after "
            + limit.toSeconds()
            + " s"
            + lastFailure.map(it -> ": " + it.getMessage()).orElse(""));
  }

  private static Refusal interrupted() {
    Thread.currentThread().interrupt();
    return Refusal.unavailable("stopped while waiting for the server");
  }
}
