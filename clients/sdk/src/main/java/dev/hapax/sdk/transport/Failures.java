package dev.hapax.sdk.transport;

import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.sdk.HapaxException;
import java.util.function.Supplier;

/** Turns the internal {@link Refusal} into the public {@link HapaxException}. */
public final class Failures {
  private Failures() {}

  public static <T> T get(Supplier<T> action) {
    try {
      return action.get();
    } catch (Refusal refusal) {
      throw of(refusal);
    }
  }

  public static void run(Runnable action) {
    try {
      action.run();
    } catch (Refusal refusal) {
      throw of(refusal);
    }
  }

  public static HapaxException of(Refusal refusal) {
    return new HapaxException(
        Enums.dashed(refusal.reason()), String.valueOf(refusal.getMessage()), refusal);
  }
}
