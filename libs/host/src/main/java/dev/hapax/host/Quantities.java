package dev.hapax.host;

import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times and sizes as flags spell them. */
public final class Quantities {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6})([smhd])");
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,6})([kmgt])(?:i?b)?");

  private Quantities() {}

  public static Duration duration(String text, String flag) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Matcher parts = DURATION.matcher(text);
    Refusal.require(
        parts.matches(), flag + " takes a number and one of s, m, h and d, such as 12h; or 0");
    long[] seconds = {1, 60, 3600, 86_400};
    return Duration.ofSeconds(
        Long.parseLong(parts.group(1)) * seconds["smhd".indexOf(parts.group(2))]);
  }

  public static long size(String text, String flag) {
    if (text.equals("0")) {
      return 0;
    }
    Matcher parts = SIZE.matcher(text);
    Refusal.require(
        parts.matches(), flag + " takes a number and one of K, M, G and T, such as 512M; or 0");
    return Long.parseLong(parts.group(1))
        << (10 * (1 + "kmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT))));
  }
}
