package dev.hapax.posix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * File names as bytes. A {@link Path} holds any bytes, but its text loses those that the locale
 * cannot decode. Its URI keeps them all.
 */
public final class FileNames {
  /** Nothing lies under this path, so a URI below it never gets a folder's final slash. */
  private static final Path NO_FOLDER = Path.of("/dev/null");

  private FileNames() {}

  /** Converts one component of a path, which is not empty and has no slash or NUL. */
  public static Path pathOf(byte[] name) {
    String text = new String(name, ISO_8859_1);
    if (isAscii(text)) {
      return Path.of(text);
    }
    String escaped = HexFormat.of().withPrefix("%").formatHex(name);
    return Path.of(URI.create("file:///" + escaped)).getName(0);
  }

  public static byte[] bytesOf(Path path) {
    if (isAscii(path.toString())) {
      return path.toString().getBytes(US_ASCII);
    }
    String escaped = NO_FOLDER.resolve(path.subpath(0, path.getNameCount())).toUri().getRawPath();
    String own = escaped.substring(NO_FOLDER.toString().length() + (path.isAbsolute() ? 0 : 1));
    return URLDecoder.decode(own.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1);
  }

  /** Returns whether the bytes name an entry of a folder, and so cannot lead anywhere else. */
  public static boolean isName(byte[] name) {
    boolean hasOnlyDots = true;
    for (byte each : name) {
      if (each == '/' || each == 0) {
        return false;
      }
      hasOnlyDots &= each == '.';
    }
    return !hasOnlyDots || name.length > 2;
  }

  private static boolean isAscii(String text) {
    return text.chars().allMatch(c -> c < 128);
  }
}
