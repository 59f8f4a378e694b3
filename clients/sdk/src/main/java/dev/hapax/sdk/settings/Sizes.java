package dev.hapax.sdk.settings;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Byte counts as people write them: {@code 4096}, {@code 64K}, {@code 256MiB}. All are binary. */
public final class Sizes {
  private static final Pattern WITH_UNIT = Pattern.compile("(?i)(\\d{1,6})([kmgt])(?:i?b)?");

  private Sizes() {}

  public static OptionalLong parse(String text) {
    if (text.matches("\\d{1,18}")) {
      return OptionalLong.of(Long.parseLong(text));
    }
    Matcher size = WITH_UNIT.matcher(text);
    if (!size.matches()) {
      return OptionalLong.empty();
    }
    int power = 1 + "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
    return OptionalLong.of(Long.parseLong(size.group(1)) << (10 * power));
  }
}
