package dev.hapax.http;

import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The part of an object that a Range header asks for. */
public record ByteRange(long start, long length) {
  private static final Pattern SINGLE = Pattern.compile("(?i)bytes=\\s*(\\d*)-(\\d*)\\s*");
  private static final BigInteger LARGEST = BigInteger.valueOf(Long.MAX_VALUE);

  /**
   * Returns nothing for the whole object: RFC 9110 has a server ignore a header that is malformed,
   * or that asks for several ranges. A length of 0 means that the range cannot be satisfied.
   */
  public static Optional<ByteRange> parse(String header, long size) {
    Matcher range = SINGLE.matcher(header);
    if (!range.matches() || (range.group(1).isEmpty() && range.group(2).isEmpty())) {
      return Optional.empty();
    }
    if (range.group(1).isEmpty()) {
      long suffix = number(range.group(2));
      long length = Math.min(suffix, size);
      return size == 0 && suffix > 0
          ? Optional.empty()
          : Optional.of(new ByteRange(size - length, length));
    }
    long first = number(range.group(1));
    long last = range.group(2).isEmpty() ? Long.MAX_VALUE : number(range.group(2));
    if (last < first) {
      return Optional.empty();
    }
    return Optional.of(
        new ByteRange(first, first >= size ? 0 : Math.min(last, size - 1) - first + 1));
  }

  /** Returns the value of Content-Range. */
  public String within(long size) {
    return "bytes " + (length == 0 ? "*" : start + "-" + (start + length - 1)) + "/" + size;
  }

  private static long number(String digits) {
    return new BigInteger(digits).min(LARGEST).longValue();
  }
}
