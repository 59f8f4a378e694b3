package dev.hapax.upkeep.jobs;

import dev.hapax.messaging.Time;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Spaces a job's steps: by a limit in bytes, and to a fifth of the time while tenants transfer
 * data.
 */
final class Pacer {
  private static final int SLOWDOWN_WHEN_BUSY = 5;

  /** A step that took longer was waiting for something, not working. */
  private static final Duration LONGEST_STEP = Duration.ofSeconds(2);

  /** A small store's cycle is a few dozen steps that only wait for Kafka, so they are not paced. */
  static final int FREE_LIGHT_STEPS = 64;

  private static final long LIGHT_STEP_BYTES = 1 << 20;

  private final Time time;
  private final long bytesPerSecond;
  private final BooleanSupplier busy;
  private long notBefore;
  private long lightSteps;

  /** A rate of 0 means no limit. */
  Pacer(Time time, long bytesPerSecond, BooleanSupplier busy) {
    this.time = time;
    this.bytesPerSecond = bytesPerSecond;
    this.busy = busy;
    notBefore = time.nanos();
  }

  /** Returns when the next step may start. Steps that run side by side share the one allowance. */
  synchronized long charge(long startedNanos, long bytes) {
    boolean free = bytes < LIGHT_STEP_BYTES && ++lightSteps <= FREE_LIGHT_STEPS;
    long forTime =
        !free && busy.getAsBoolean()
            ? SLOWDOWN_WHEN_BUSY * Math.min(time.nanos() - startedNanos, LONGEST_STEP.toNanos())
            : 0;
    long forBytes =
        bytesPerSecond == 0 ? 0 : (long) (1e9 * (double) bytes / (double) bytesPerSecond);
    notBefore = startedNanos + Math.max(0, notBefore - startedNanos) + Math.max(forTime, forBytes);
    return notBefore;
  }
}
