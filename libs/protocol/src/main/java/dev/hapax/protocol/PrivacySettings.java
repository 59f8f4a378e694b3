package dev.hapax.protocol;

import dev.hapax.protocol.keys.Privacy;
import java.time.Duration;

/** A zone's privacy settings: their defaults and their limits. */
public final class PrivacySettings {
  public static final long DEFAULT_EPOCH_LENGTH = 4_000_000;
  public static final int DEFAULT_ROTATE_FACTOR = 10;
  public static final long DEFAULT_EPOCH_SECONDS = Duration.ofDays(30).toSeconds();
  public static final int DEFAULT_THRESHOLD = 15;
  public static final int DEFAULT_COUNTERS = 1 << 21;
  public static final double DEFAULT_BLOWUP = 1.05;

  public static final int MAX_ROTATE_FACTOR = 1_000_000;
  public static final long MAX_EPOCH_SECONDS = 10L * 366 * 24 * 3600;
  public static final int MAX_THRESHOLD = 1_000_000;
  public static final double MAX_BLOWUP = 10;
  public static final int MAX_DUMMY_PERCENT = 400;

  /** The limit on a sketch's width and on a table's entries. */
  public static final int MAX_COUNTERS_PER_SHARD = 1 << 21;

  /** The most memory that a zone's counters and dummy tags take on one shard. */
  public static final long MAX_COUNTER_BYTES = 54L << 20;

  private PrivacySettings() {}

  /** Every other policy spends space to hide that data recurs, which a delta would show. */
  public static boolean allowsDeltas(Privacy privacy) {
    return switch (privacy.getPolicyCase()) {
      case EXACT, POLICY_NOT_SET -> !privacy.getAlwaysWrite();
      case EPOCH, ESTIMATED, EPOCH_EXACT, TUNED -> false;
    };
  }

  public static Privacy exact() {
    return exact(DEFAULT_EPOCH_LENGTH, DEFAULT_ROTATE_FACTOR);
  }

  public static Privacy exact(long lookups, int factor) {
    return Privacy.newBuilder()
        .setExact(Privacy.Exact.newBuilder().setLookups(lookups).setFactor(factor))
        .build();
  }

  public static Privacy epoch(long chunks, long seconds) {
    return Privacy.newBuilder()
        .setEpoch(Privacy.Epoch.newBuilder().setChunks(chunks).setSeconds(seconds))
        .build();
  }

  public static Privacy estimated(int threshold, int sketchWidth) {
    return Privacy.newBuilder()
        .setEstimated(
            Privacy.Estimated.newBuilder().setThreshold(threshold).setSketchWidth(sketchWidth))
        .build();
  }

  public static Privacy epochExact(int threshold, int tableEntries) {
    return Privacy.newBuilder()
        .setEpochExact(
            Privacy.EpochExact.newBuilder().setThreshold(threshold).setTableEntries(tableEntries))
        .build();
  }

  public static Privacy tuned(double blowup, int sketchWidth) {
    return Privacy.newBuilder()
        .setTuned(Privacy.Tuned.newBuilder().setBlowup(blowup).setSketchWidth(sketchWidth))
        .build();
  }

  /** Refuses a value out of range, and copies only the fields that this build enforces. */
  public static Privacy checked(Privacy asked) {
    within("the share of dummy look-ups", asked.getDummyPercent(), 0, MAX_DUMMY_PERCENT);
    Refusal.require(
        !asked.getAlwaysWrite() || !asked.getTrustedTenants(),
        "a zone that always writes cannot let trusted tenants skip chunks");
    return policyOf(asked).toBuilder()
        .setDummyPercent(asked.getDummyPercent())
        .setAlwaysWrite(asked.getAlwaysWrite())
        .setTrustedTenants(asked.getTrustedTenants())
        .build();
  }

  private static Privacy policyOf(Privacy asked) {
    return switch (asked.getPolicyCase()) {
      case EXACT ->
          exact(
              within("an epoch's look-ups", asked.getExact().getLookups(), 0, Long.MAX_VALUE),
              (int)
                  within(
                      "the rotation factor", asked.getExact().getFactor(), 0, MAX_ROTATE_FACTOR));
      case EPOCH ->
          epoch(
              within("an epoch's chunks", asked.getEpoch().getChunks(), 1, Long.MAX_VALUE),
              within("an epoch's seconds", asked.getEpoch().getSeconds(), 1, MAX_EPOCH_SECONDS));
      case ESTIMATED ->
          estimated(
              threshold(asked.getEstimated().getThreshold()),
              counters(asked.getEstimated().getSketchWidth()));
      case EPOCH_EXACT ->
          epochExact(
              threshold(asked.getEpochExact().getThreshold()),
              counters(asked.getEpochExact().getTableEntries()));
      case TUNED -> {
        double blowup = asked.getTuned().getBlowup();
        Refusal.require(
            blowup >= 1 && blowup <= MAX_BLOWUP,
            "the blowup must be from 1 to " + (int) MAX_BLOWUP);
        yield tuned(blowup, counters(asked.getTuned().getSketchWidth()));
      }
      case POLICY_NOT_SET -> throw Refusal.invalid("a zone needs a privacy policy");
    };
  }

  private static int threshold(int asked) {
    return (int) within("the threshold", asked, 1, MAX_THRESHOLD);
  }

  private static int counters(int asked) {
    return (int)
        within("the number of counters", asked, 1, (long) MAX_COUNTERS_PER_SHARD * Limits.SLOTS);
  }

  private static long within(String what, long value, long least, long most) {
    Refusal.require(
        value >= least && value <= most, what + " must be from " + least + " to " + most);
    return value;
  }
}
