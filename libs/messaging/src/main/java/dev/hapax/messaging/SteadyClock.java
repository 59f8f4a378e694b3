package dev.hapax.messaging;

import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;

/**
 * The time at which this process started, plus the time that has passed since. It does not step
 * when the system's clock is set, so it suits whatever computes deadlines from dates.
 */
public final class SteadyClock {
  public static final Clock UTC =
      ((InstantSource) () -> Instant.ofEpochMilli(millis())).withZone(ZoneOffset.UTC);

  private static final long START_MILLIS = System.currentTimeMillis();
  private static final long START_NANOS = System.nanoTime();

  private SteadyClock() {}

  public static long millis() {
    return START_MILLIS + (System.nanoTime() - START_NANOS) / 1_000_000;
  }
}
