package dev.hapax.protocol;

import java.util.Locale;

/** Spells enum constants for people. */
public final class Enums {
  private Enums() {}

  /** Turns EPOCH_EXACT into epoch-exact. */
  public static String dashed(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
