package dev.hapax.s3.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.net.URLEncoder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;

/** Names and times as S3 writes them. */
public final class Texts {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final int LAST_YEAR = 9999;

  private Texts() {}

  /** Percent-encodes all but RFC 3986's unreserved characters. */
  public static String escape(String text) {
    return URLEncoder.encode(text, UTF_8)
        .replace("+", "%20")
        .replace("*", "%2A")
        .replace("%7E", "~");
  }

  public static String escapePath(String path) {
    return escape(path).replace("%2F", "/");
  }

  public static String time(long millis) {
    return TIME.format(Instant.ofEpochMilli(millis));
  }

  /** Parses an ISO 8601 time with its zone, and returns empty for anything else. */
  public static Optional<Long> millis(String time) {
    try {
      return Optional.of(OffsetDateTime.parse(time.strip()))
          .filter(it -> it.getYear() >= 0 && it.getYear() <= LAST_YEAR)
          .map(it -> it.toInstant().toEpochMilli());
    } catch (DateTimeException malformed) {
      return Optional.empty();
    }
  }

  public static String base64(ByteString bytes) {
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  public static Optional<ByteString> fromBase64(String text) {
    try {
      return Optional.of(Bytes.wrap(Base64.getDecoder().decode(text)));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  /** Checks text from a query or form that will be sent as a header. */
  public static String headerValue(String name, String text) {
    if (text.chars().anyMatch(it -> (it < ' ' && it != '\t') || it == 0x7f)) {
      throw S3Error.badArgument(name + " has a control character");
    }
    return text.trim();
  }
}
