package dev.hapax.cli.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.hapax.cli.output.Failure;
import dev.hapax.posix.FileNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Converts between relative paths, which are bytes, and keys, which are UTF-8. A name that is not
 * UTF-8 is percent-encoded, and marked by an extra slash before it. No path has two slashes in a
 * row, so every other name can be its own key.
 */
public final class KeyPaths {
  private static final Pattern ESCAPE = Pattern.compile("%(25|[89A-F][0-9A-F])");

  private KeyPaths() {}

  public static String keyOf(Path relative) {
    var key = new StringJoiner("/");
    relative.forEach(name -> key.add(partOf(FileNames.bytesOf(name))));
    return key.toString();
  }

  /** Returns the names along the key's path. A folder's key ends in a slash. */
  public static List<Path> namesOf(String key) {
    problemOf(key)
        .ifPresent(flaw -> {
          throw Failure.failed(flaw);
        });
    return partsOf(key).stream().map(part -> FileNames.pathOf(bytesOf(part))).toList();
  }

  /** Returns why the key cannot be a path inside a folder, or empty if it can. */
  public static Optional<String> problemOf(String key) {
    if (key.indexOf('\0') >= 0) {
      return Optional.of("its name has a NUL");
    }
    return partsOf(key).stream().allMatch(KeyPaths::isName)
        ? Optional.empty()
        : Optional.of("its name has a part that is empty, '.' or '..'");
  }

  public static boolean isFolder(String key) {
    return key.endsWith("/");
  }

  /** Returns the key of the parent folder, which is empty at the top. */
  public static String parentOf(String key) {
    int end = key.length() - (isFolder(key) ? 1 : 0);
    return key.substring(0, end - partsOf(key).getLast().length());
  }

  /** Returns the key's last part, with its extra slash if it is an encoded name. */
  public static String lastPartOf(String key) {
    String last = key.substring(key.lastIndexOf('/') + 1);
    return ("/" + key).endsWith("//" + last) && isName("/" + last) ? "/" + last : last;
  }

  private static List<String> partsOf(String key) {
    List<String> parts = new ArrayList<>();
    int length = key.length() - (isFolder(key) ? 1 : 0);
    for (int start = 0; start <= length; ) {
      int slash = key.indexOf('/', start + 1);
      int end = slash < 0 ? length : slash;
      parts.add(key.substring(start, end));
      start = end + 1;
    }
    return parts;
  }

  /** Accepts only a name's canonical form, or two objects could claim the same file. */
  private static boolean isName(String part) {
    return !Set.of("", ".", "..").contains(part) && partOf(bytesOf(part)).equals(part);
  }

  private static String partOf(byte[] name) {
    if (ByteString.copyFrom(name).isValidUtf8()) {
      return new String(name, UTF_8);
    }
    var part = new StringBuilder("/");
    for (byte each : name) {
      if (each < 0 || each == '%') {
        part.append('%').append(HexFormat.of().withUpperCase().toHexDigits(each));
      } else {
        part.append((char) each);
      }
    }
    return part.toString();
  }

  private static byte[] bytesOf(String part) {
    if (!part.startsWith("/")) {
      return part.getBytes(UTF_8);
    }
    return ESCAPE
        .matcher(part.substring(1))
        .replaceAll(found ->
            Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(found.group(1)))))
        .getBytes(ISO_8859_1);
  }
}
