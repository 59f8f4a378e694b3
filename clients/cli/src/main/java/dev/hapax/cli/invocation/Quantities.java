package dev.hapax.cli.invocation;

import dev.hapax.api.Units;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Durations and sizes in options, written as {@code hapax serve} takes them. */
public final class Quantities {
  private Quantities() {}

  public static final class Seconds implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return Units.seconds(text)
          .orElseThrow(
              () -> new TypeConversionException("it must look like 0, 90s, 15m, 12h or 7d"));
    }
  }

  public static final class Bytes implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return Units.size(text)
          .orElseThrow(() -> new TypeConversionException("it must look like 0, 512K, 50M or 1G"));
    }
  }
}
