package dev.hapax.cli;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Files of {@code NAME=value} lines, as {@code tenant.env} and a profile's {@code settings.env}
 * are.
 */
final class SettingsFile {
  static final String NAME = "settings.env";
  static final List<String> SETTINGS =
      List.of(
          "HAPAX_URL",
          "HAPAX_TOKEN",
          "HAPAX_ADMIN_TOKEN",
          "HAPAX_CA_FILE",
          "HAPAX_ALLOW_SIMULATED",
          "HAPAX_SEALED_ONLY",
          "HAPAX_CLUSTER_ID",
          "HAPAX_MEASUREMENTS",
          "HAPAX_RETRIES",
          "HAPAX_PART_SIZE",
          "HAPAX_KEY_GROUP",
          "HAPAX_KEY_MANAGERS",
          "HAPAX_PROVER",
          "HAPAX_PROVER_IMAGE",
          "HAPAX_PCCS",
          "HAPAX_SGX_ROOT",
          "HAPAX_SGX_TCB_STATUSES",
          "HAPAX_SGX_MIN_EVALUATION");

  private static final Pattern LINE =
      Pattern.compile("\\h*(?:export\\h+)?(\\w+)\\h*=\\h*(['\"]?)(.*?)\\2(?:\\h+#.*)?\\h*");

  private SettingsFile() {}

  /** Errors give a line's number and never its text, which may hold a token. */
  static Map<String, String> parse(String fileName, byte[] content) {
    Map<String, String> values = new HashMap<>();
    List<String> lines = Text.decode(content).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      Matcher line = LINE.matcher(lines.get(i));
      if (line.matches()) {
        values.put(line.group(1), line.group(3));
      } else if (!lines.get(i).matches("\\h*(#.*)?")) {
        throw Failure.usage("line " + (i + 1) + " of " + fileName + " is not NAME=value");
      }
    }
    return values;
  }

  /** Only the client's own settings. */
  static String format(Map<String, String> values) {
    var text = new StringBuilder();
    for (String name : SETTINGS) {
      String value = values.getOrDefault(name, "").strip();
      if (!value.matches("[ -~&&[^\"'#]]*")) {
        throw Failure.usage(name + " has a character that no setting has");
      }
      if (!value.isEmpty()) {
        text.append(name).append('=').append(value).append('\n');
      }
    }
    return text.toString();
  }
}
