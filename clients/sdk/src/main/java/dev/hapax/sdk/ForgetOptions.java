package dev.hapax.sdk;

import java.time.Duration;

/**
 * How far a forget goes.
 *
 * @param maxUnusedPercent packs are rewritten until what is unused is at most this much of what is
 *     used
 * @param grace a backup that has stored nothing for so long loses its packs, and cannot resume
 */
public record ForgetOptions(boolean isDryRun, double maxUnusedPercent, Duration grace) {
  public static final ForgetOptions DEFAULT = new ForgetOptions(false, 5, Duration.ofDays(7));

  public ForgetOptions {
    if (!(maxUnusedPercent >= 0 && maxUnusedPercent <= 100) || grace.isNegative()) {
      throw new IllegalArgumentException(
          "the unused share is from 0 to 100 percent, and the grace is not negative");
    }
  }
}
