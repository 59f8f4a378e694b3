package dev.hapax.cluster;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Repeats work that a collection, a split or a key's rotation has overtaken. */
public final class Retry {
  /** Only cycles that follow each other without a break could use up these attempts. */
  private static final int LIMIT = 20;

  private Retry() {}

  public static <T> T whileOutdated(Supplier<T> attempt) {
    return whileOutdated(_ -> attempt.get());
  }

  /** The second argument runs between two attempts. */
  public static <T> T whileOutdated(Supplier<T> attempt, Runnable renew) {
    return whileOutdated(number -> {
      if (number > 1) {
        renew.run();
      }
      return attempt.get();
    });
  }

  /** Each attempt is given its number, from 1. */
  public static <T> T whileOutdated(IntFunction<T> attempt) {
    for (int tried = 1; ; tried++) {
      try {
        return attempt.apply(tried);
      } catch (Refusal refusal) {
        if (refusal.reason() != Reason.OUTDATED || tried == LIMIT) {
          throw refusal;
        }
      }
    }
  }
}
