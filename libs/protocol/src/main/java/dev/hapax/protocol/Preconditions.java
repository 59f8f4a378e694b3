package dev.hapax.protocol;

import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;

/** Evaluates {@link Conditions} in the order of RFC 9110, section 13.2.2. */
public final class Preconditions {
  private Preconditions() {}

  /** Checks all conditions of a write. */
  public static void requireAll(Conditions conditions, Optional<Recipe> current) {
    requireUnchanged(conditions, current);
    if (conditions.hasNoneMatch() && isAmong(conditions.getNoneMatch(), current)) {
      throw failed("If-None-Match: the object exists");
    }
  }

  /** Checks If-Match, or else If-Unmodified-Since. */
  public static void requireUnchanged(Conditions conditions, Optional<Recipe> current) {
    if (conditions.hasMatch()) {
      if (!isAmong(conditions.getMatch(), current)) {
        throw failed(
            "If-Match: the object is " + (current.isEmpty() ? "missing" : "another version"));
      }
    } else if (conditions.hasUnmodifiedSinceSeconds()
        && current.isPresent()
        && current.get().getModifiedMillis() / 1000 > conditions.getUnmodifiedSinceSeconds()) {
      throw failed("If-Unmodified-Since: the object is newer");
    }
  }

  public static boolean isAmong(Conditions.Versions versions, Optional<Recipe> current) {
    return current.isPresent()
        && (versions.getAny() || versions.getVersionsList().contains(current.get().getVersion()));
  }

  private static Refusal failed(String why) {
    return new Refusal(Reason.PRECONDITION_FAILED, why);
  }
}
