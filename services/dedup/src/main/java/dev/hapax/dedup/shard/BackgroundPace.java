package dev.hapax.dedup.shard;

import java.time.Clock;

/**
 * Keeps the work on old and coming epochs to a third of the time, over all the shards of a process.
 * It runs on their threads, and would otherwise leave uploads one command in between.
 */
public final class BackgroundPace {
  private static final int SHARE = 3;

  /** Short steps go back to back until they owe this much. */
  private static final long FREE_MILLIS = 250;

  private static final long LONGEST_REST_MILLIS = 30_000;

  private final Clock clock;
  private long restUntil;

  public BackgroundPace(Clock clock) {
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
