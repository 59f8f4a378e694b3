package dev.hapax.api;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses sizes and durations as flags and settings spell them, for servers and clients alike. */
public final class Units {
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,6})([kmgt])(?:i?b)?");
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6})([smhd])");
  private static final long[] SECONDS = {1, 60, 3600, 86_400};

  private Units() {}

  /** Parses {@code 4096}, {@code 64K} or {@code 256MiB}. Every unit is binary. */
  public static OptionalLong size(String text) {
    Matcher size = SIZE.matcher(text);
    if (size.matches()) {
      int power = 1 + "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
      return OptionalLong.of(Long.parseLong(size.group(1)) << (10 * power));
    }
    return text.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(text)) : OptionalLong.empty();
  }

  /** Parses {@code 0}, {@code 90s}, {@code 15m}, {@code 12h} or {@code 7d} into seconds. */
  public static OptionalLong seconds(String text) {
    Matcher time = DURATION.matcher(text.equals("0") ? "0s" : text);
    return time.matches()
        ? OptionalLong.of(Long.parseLong(time.group(1)) * SECONDS["smhd".indexOf(time.group(2))])
        : OptionalLong.empty();
  }
}
