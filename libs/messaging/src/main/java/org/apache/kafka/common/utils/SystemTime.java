package org.apache.kafka.common.utils;

import dev.hapax.messaging.SteadyClock;
import dev.hapax.messaging.internals.ReplacedClock;

/**
 * Takes the place of Kafka's class of this name, which comes later on the class path. Kafka's
 * clients, Streams and broker time their commits, heartbeats and retries by the system's date, so
 * they stall for as long as that has stepped back. Most of them accept no other clock.
 */
final class SystemTime implements Time, ReplacedClock {
  /** {@link Time#SYSTEM} comes from this. */
  public static SystemTime getSystemTime() {
    return new SystemTime();
  }

  @Override
  public long milliseconds() {
    return SteadyClock.millis();
  }

  @Override
  public long nanoseconds() {
    return System.nanoTime();
  }

  @Override
  public void sleep(long millis) {
    Utils.sleep(millis);
  }
}
