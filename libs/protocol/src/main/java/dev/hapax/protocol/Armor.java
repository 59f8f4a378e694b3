package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A key as one line of text that survives mail, editors and a printer: {@code hapax-KIND-HEX}. The
 * hex ends in a checksum. White space, letter case and lines that start with # do not count.
 */
public final class Armor {
  private static final int CHECKSUM_BYTES = 4;
  private static final Pattern FORM = Pattern.compile("hapax-([a-z-]+)-([^-]*)");

  private Armor() {}

  public static String encode(Format format, MessageLite message) {
    ByteString bytes = Bytes.wrap(format.encode(message));
    return "hapax-" + label(format) + "-" + Bytes.hex(bytes.concat(checksum(bytes)));
  }

  public static <T> T decode(Format format, String file, Parser<T> parser) {
    return format.decode(decode(file, format), parser);
  }

  /** Returns the file's content, with its kind and version. */
  public static ByteString decode(String file, Format format, Format... others) {
    String text =
        file.replaceAll("(?m)^\\h*#.*$", "").replaceAll("[\\h\\v\"']", "").toLowerCase(Locale.ROOT);
    Matcher parts = FORM.matcher(text);
    Refusal.require(
        parts.matches(),
        "this is not a Hapax "
            + format
            + ": expected one line that starts with hapax-"
            + label(format));
    Refusal.require(
        parts.group(1).equals(label(format))
            || Stream.of(others).map(Armor::label).anyMatch(parts.group(1)::equals),
        "expected a " + format + " but this is a " + parts.group(1).replace('-', ' '));
    String damaged = "this " + format + " is cut short or has a typing error";
    Refusal.require(
        parts.group(2).matches("[0-9a-f]{10,}") && parts.group(2).length() % 2 == 0, damaged);
    ByteString bytes = Bytes.wrap(HexFormat.of().parseHex(parts.group(2)));
    ByteString content = bytes.substring(0, bytes.size() - CHECKSUM_BYTES);
    Refusal.require(bytes.endsWith(checksum(content)), damaged);
    return content;
  }

  private static String label(Format format) {
    return format.toString().replace(' ', '-');
  }

  private static ByteString checksum(ByteString bytes) {
    return Bytes.sha256(bytes).substring(0, CHECKSUM_BYTES);
  }
}
