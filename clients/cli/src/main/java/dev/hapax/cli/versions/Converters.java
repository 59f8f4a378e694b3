package dev.hapax.cli.versions;

import dev.hapax.sdk.RetentionMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Converters for the options of locks and lifecycle rules. */
final class Converters {
  private Converters() {}

  static final class Mode implements ITypeConverter<RetentionMode> {
    @Override
    public RetentionMode convert(String text) {
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "governance" -> RetentionMode.GOVERNANCE;
        case "compliance" -> RetentionMode.COMPLIANCE;
        default -> throw new TypeConversionException("it must be governance or compliance");
      };
    }
  }

  static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("0*[1-9]\\d{0,8}")) {
        throw new TypeConversionException("it must be a whole number from 1 up");
      }
      return Integer.valueOf(text);
    }
  }

  static final class Day implements ITypeConverter<LocalDate> {
    @Override
    public LocalDate convert(String text) {
      try {
        return LocalDate.parse(text);
      } catch (DateTimeParseException e) {
        throw new TypeConversionException("it must be a date, such as 2030-01-31");
      }
    }
  }

  /** A date stands for its start in UTC. */
  static final class Time implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      try {
        return OffsetDateTime.parse(text.contains("T") ? text : text + "T00:00Z").toInstant();
      } catch (DateTimeParseException e) {
        throw new TypeConversionException("it must look like 2030-01-31 or 2030-01-31T18:00:00Z");
      }
    }
  }
}
