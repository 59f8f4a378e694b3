package dev.hapax.cli.invocation;

import dev.hapax.sdk.settings.Sizes;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Durations and sizes in options, written as {@code hapax serve} takes them. */
public final class Quantities {
  private Quantities() {}

  public static final class Seconds implements ITypeConverter<Long> {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,6})([smhd])");
    private static final long[] UNITS = {1, 60, 3600, 86_400};

    @Override
    public Long convert(String text) {
      Matcher parts = DURATION.matcher(text.equals("0") ? "0s" : text);
      if (!parts.matches()) {
        throw new TypeConversionException("it must look like 0, 90s, 15m, 12h or 7d");
      }
      return Long.parseLong(parts.group(1)) * UNITS["smhd".indexOf(parts.group(2))];
    }
  }

  public static final class Bytes implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return Sizes.parse(text)
          .orElseThrow(() -> new TypeConversionException("it must look like 0, 512K, 50M or 1G"));
    }
  }
}
