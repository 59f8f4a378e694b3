package dev.hapax.cli.profile;

import dev.hapax.cli.output.Failure;
import dev.hapax.sdk.settings.Setting;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings that a profile keeps, and how they are written. */
final class SavedSettings {

  static final List<String> NAMES = Stream.of(Setting.values()).map(Setting::name).toList();

  private SavedSettings() {}

  /** Formats the client's own settings, and leaves out all other variables. */
  static String format(Map<String, String> values) {
    var text = new StringBuilder();
    for (String name : NAMES) {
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
