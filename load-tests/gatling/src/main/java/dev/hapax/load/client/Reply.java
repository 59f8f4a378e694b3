package dev.hapax.load.client;

import java.util.Set;

/** A complete answer, with the start of its body unless that was an object. */
record Reply(int status, String text) {
  // 502 and 504 are a proxy's words for a connection error and a time-out.
  private static final Set<Integer> PASSING = Set.of(408, 429, 502, 503, 504);

  /** Returns if the status is one of {@code wanted}. */
  Reply expect(String subject, int... wanted) throws Setback {
    for (int one : wanted) {
      if (status == one) {
        return this;
      }
    }
    if (PASSING.contains(status)) {
      throw new Setback(describe(), true);
    }
    throw new Failure(Failure.Kind.UNEXPECTED, subject, describe());
  }

  String describe() {
    return (status + " " + text).strip();
  }
}
