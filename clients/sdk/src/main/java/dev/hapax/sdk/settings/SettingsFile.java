package dev.hapax.sdk.settings;

import dev.hapax.protocol.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Files of {@code NAME=value} lines, as {@code tenant.env} and a profile's settings are. */
public final class SettingsFile {
  /** The name of the settings file in a profile's folder. */
  public static final String NAME = "settings.env";

  /** People edit these files: allow a byte order mark, {@code export}, quotes and a comment. */
  private static final Pattern LINE =
      Pattern.compile("\\uFEFF?\\h*(?:export\\h+)?(\\w+)\\h*=\\h*(['\"]?)(.*?)\\2(?:\\h+#.*)?\\h*");

  private SettingsFile() {}

  /** Errors give a line's number and never its text, which may hold a token. */
  public static Map<String, String> parse(String fileName, String text) {
    Map<String, String> values = new HashMap<>();
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      Matcher line = LINE.matcher(lines.get(i));
      if (line.matches()) {
        values.put(line.group(1), line.group(3));
      } else {
        Refusal.require(
            lines.get(i).matches("\\uFEFF?\\h*(#.*)?"),
            "line " + (i + 1) + " of " + fileName + " is not NAME=value");
      }
    }
    return values;
  }
}
