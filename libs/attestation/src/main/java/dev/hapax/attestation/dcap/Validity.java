package dev.hapax.attestation.dcap;

import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** The period in which a certificate or a piece of collateral may be used. */
record Validity(Instant start, Instant end) {
  /** Collateral may be minutes old when it reaches a verifier whose clock is a little behind. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

  void check(Instant now, String name) {
    Refusal.forbidUnless(
        Duration.between(now, start).compareTo(CLOCK_SKEW) <= 0,
        name + " is not valid before " + start);
    Refusal.forbidUnless(now.isBefore(end), name + " expired at " + end);
  }

  static Instant earliest(Instant... ends) {
    return Collections.min(List.of(ends));
  }
}
