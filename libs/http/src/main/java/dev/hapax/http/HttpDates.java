package dev.hapax.http;

import io.netty.handler.codec.DateFormatter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;

/** Times as HTTP's headers write them, to the second. */
public final class HttpDates {
  private static final DateTimeFormatter FORM =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  private HttpDates() {}

  public static String format(long millis) {
    return FORM.format(Instant.ofEpochMilli(millis));
  }

  /** Returns the seconds since 1970, or nothing if the text is no date. */
  public static Optional<Long> seconds(String text) {
    return Optional.ofNullable(DateFormatter.parseHttpDate(text))
        .map(date -> date.toInstant().getEpochSecond());
  }
}
