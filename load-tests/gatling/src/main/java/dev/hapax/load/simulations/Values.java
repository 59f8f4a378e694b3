package dev.hapax.load.simulations;

import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads and checks the values of flags. */
final class Values {
  private static final Pattern TIME = Pattern.compile("(\\d{1,6})(ms|s|m|h)");
  private static final Pattern SIZE = Pattern.compile("([1-9]\\d{0,8})([KMG]?)");

  private Values() {}

  private static void require(boolean condition, String text, String form) {
    if (!condition) {
      throw new TypeConversionException("'" + text + "' is not " + form);
    }
  }

  static final class Time implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      Matcher parts = TIME.matcher(text);
      require(parts.matches(), text, "a time such as 200ms, 60s, 5m or 2h");
      return parts.group(2).equals("ms")
          ? Duration.ofMillis(Long.parseLong(parts.group(1)))
          : Duration.parse("PT" + text);
    }
  }

  static final class PositiveTime implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      Duration time = new Time().convert(text);
      require(time.isPositive(), text, "longer than nothing");
      return time;
    }
  }

  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      Matcher parts = SIZE.matcher(text.toUpperCase(Locale.ROOT));
      require(parts.matches(), text, "a size such as 100, 16K, 8M or 1G");
      int shift = parts.group(2).isEmpty() ? 0 : 10 * ("KMG".indexOf(parts.group(2)) + 1);
      return Long.parseLong(parts.group(1)) << shift;
    }
  }

  static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      require(text.matches("[1-9]\\d{0,8}"), text, "a whole number above 0");
      return Integer.valueOf(text);
    }
  }

  static final class Share implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      require(text.matches("0(\\.\\d+)?|1(\\.0+)?"), text, "a number from 0 to 1");
      return Double.valueOf(text);
    }
  }

  static final class Url implements ITypeConverter<URI> {
    @Override
    public URI convert(String text) {
      URI url = URI.create(text.strip().replaceFirst("/+$", ""));
      boolean web = "http".equals(url.getScheme()) || "https".equals(url.getScheme());
      require(web && url.getHost() != null, text, "an http or https URL");
      return url;
    }
  }
}
