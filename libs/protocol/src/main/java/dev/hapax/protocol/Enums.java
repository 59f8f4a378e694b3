package dev.hapax.protocol;

import java.util.Locale;

/** How enum constants are spelt for people. */
public final class Enums {
  private Enums() {}

  /** EPOCH_EXACT is epoch-exact. */
  public static String dashed(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
