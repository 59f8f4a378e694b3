package dev.hapax.dedup.shard;

import java.time.Clock;

/**
 * Limits the work on past and next epochs to a third of the time, over all shards of a process.
 * That work runs on the shards' threads, and would otherwise starve uploads.
 */
public final class BackgroundThrottle {
  private static final int SHARE = 3;

  /** Short steps run back to back until they owe this much rest. */
  private static final long FREE_MILLIS = 250;

  private static final long LONGEST_REST_MILLIS = 30_000;

  private final Clock clock;
  private long restUntil;

  public BackgroundThrottle(Clock clock) {
    this.clock = clock;
  }

  synchronized boolean isResting() {
    // A clock that was set back must not stop the work for long.
    restUntil = Math.min(restUntil, clock.millis() + LONGEST_REST_MILLIS);
    return restUntil > clock.millis() + FREE_MILLIS;
  }

  synchronized void charge(long startedMillis) {
    restUntil =
        Math.max(restUntil, startedMillis) + SHARE * Math.max(0, clock.millis() - startedMillis);
  }
}
