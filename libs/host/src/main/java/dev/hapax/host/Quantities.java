package dev.hapax.host;

import dev.hapax.api.Units;
import dev.hapax.protocol.Refusal;
import java.time.Duration;

/** Times and sizes as flags spell them. */
public final class Quantities {
  private Quantities() {}

  public static Duration duration(String text, String flag) {
    String rule = flag + " takes a number and one of s, m, h and d, such as 12h; or 0";
    return Duration.ofSeconds(Units.seconds(text).orElseThrow(() -> Refusal.invalid(rule)));
  }

  public static long size(String text, String flag) {
    String rule = flag + " takes a number and one of K, M, G and T, such as 512M; or 0";
    Refusal.require(text.equals("0") || !text.matches("\\d+"), rule);
    return Units.size(text).orElseThrow(() -> Refusal.invalid(rule));
  }
}
