package dev.hapax.cluster;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.util.function.Supplier;

/** Repeats work that a collection, a split or a key's rotation has overtaken. */
public final class Retry {
  /** Only cycles that follow each other without a break could use up these attempts. */
  private static final int LIMIT = 20;

  private Retry() {}

  public static <T> T whileOutdated(Supplier<T> attempt) {
    return whileOutdated(attempt, () -> {});
  }

  /** The second argument runs between two attempts. */
  public static <T> T whileOutdated(Supplier<T> attempt, Runnable renew) {
    for (int tried = 1; ; tried++) {
      try {
        return attempt.get();
      } catch (Refusal refusal) {
        if (refusal.reason() != Reason.OUTDATED || tried == LIMIT) {
          throw refusal;
        }
      }
      renew.run();
    }
  }
}
