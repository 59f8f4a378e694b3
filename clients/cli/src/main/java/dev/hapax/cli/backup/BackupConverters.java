package dev.hapax.cli.backup;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Converters for the options of the backup commands. */
final class BackupConverters {
  private BackupConverters() {}

  /** Parses a time, which is local unless it has an offset. */
  static final class When implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      String iso = text.strip().replaceFirst(" ", "T");
      try {
        return switch (DateTimeFormatter.ISO_DATE_TIME.parseBest(
            iso.contains("T") ? iso : iso + "T00:00", Instant::from, LocalDateTime::from)) {
          case LocalDateTime local -> local.atZone(ZoneId.systemDefault()).toInstant();
          case Object instant -> (Instant) instant;
        };
      } catch (DateTimeParseException e) {
        throw new TypeConversionException(
            "it must look like 2030-01-31, 2030-01-31 18:00 or 2030-01-31T18:00:00Z");
      }
    }
  }

  /** Parses a span. As in restic, m is a month. Months and years count at their longest. */
  static final class Span implements ITypeConverter<Duration> {
    private static final Pattern PART = Pattern.compile("(\\d{1,5})([hdwmy])");
    private static final long[] HOURS = {1, 24, 7 * 24, 31 * 24, 366 * 24};

    @Override
    public Duration convert(String text) {
      if (!text.matches("0|(" + PART + "){1,5}")) {
        throw new TypeConversionException("it must look like 12h, 30d, 8w, 6m (months) or 1y6m");
      }
      return Duration.ofHours(
          PART.matcher(text)
              .results()
              .mapToLong(it -> Long.parseLong(it.group(1)) * HOURS["hdwmy".indexOf(it.group(2))])
              .sum());
    }
  }

  static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("\\d{1,9}")) {
        throw new TypeConversionException("it must be a whole number from 0 up");
      }
      return Integer.valueOf(text);
    }
  }

  static final class Percent implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      if (!text.matches("(100|\\d{1,2}(\\.\\d{1,6})?)%?")) {
        throw new TypeConversionException("it must be from 0 to 100 percent, such as 5 or 2.5%");
      }
      return Double.valueOf(text.replace("%", ""));
    }
  }
}
