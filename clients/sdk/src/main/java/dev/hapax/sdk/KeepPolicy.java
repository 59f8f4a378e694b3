package dev.hapax.sdk;

import java.time.Duration;
import java.util.stream.IntStream;

/**
 * Which snapshots of each host and list of paths stay. One stays if any rule keeps it, and a rule
 * of 0 keeps none. {@code daily} keeps the newest of each of the last so many days that have one,
 * in this machine's time zone, and so on.
 *
 * @param within of the newest snapshot
 */
public record KeepPolicy(
    int last, int hourly, int daily, int weekly, int monthly, int yearly, Duration within) {
  public static final KeepPolicy NONE = new KeepPolicy(0, 0, 0, 0, 0, 0, Duration.ZERO);

  public KeepPolicy {
    if (IntStream.of(last, hourly, daily, weekly, monthly, yearly).anyMatch(it -> it < 0)
        || within.isNegative()) {
      throw new IllegalArgumentException("a rule keeps no negative number of snapshots");
    }
  }

  public static KeepPolicy ofLast(int count) {
    return new KeepPolicy(count, 0, 0, 0, 0, 0, Duration.ZERO);
  }
}
