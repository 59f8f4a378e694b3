package dev.hapax.cli.objects;

import dev.hapax.cli.output.Failure;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A range as HTTP writes it. A negative start counts from the end. */
record ByteRange(long start, long length) {
  static final ByteRange ALL = new ByteRange(0, Long.MAX_VALUE);
  private static final Pattern FORM = Pattern.compile("(?:bytes=)?(\\d{0,18})-(\\d{0,18})");

  static ByteRange parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (parts.matches()) {
      long first = parts.group(1).isEmpty() ? -1 : Long.parseLong(parts.group(1));
      long last = parts.group(2).isEmpty() ? -1 : Long.parseLong(parts.group(2));
      if (first < 0 && last > 0) {
        return new ByteRange(-last, last);
      }
      if (first >= 0 && (last < 0 || last >= first)) {
        return new ByteRange(first, last < 0 ? Long.MAX_VALUE : last - first + 1);
      }
    }
    throw Failure.usage("a range is FIRST-LAST, FIRST- or -COUNT, in bytes from 0, not " + text);
  }

  long startIn(long size) {
    return start < 0 ? Math.max(0, size + start) : start;
  }

  long lengthIn(long size) {
    return Math.clamp(size - startIn(size), 0, length);
  }
}
