package dev.hapax.cli.profile;

import dev.hapax.cli.output.Failure;
import java.util.List;
import java.util.Map;

/** The settings that a profile keeps, and how they are written. */
final class SavedSettings {

  static final List<String> NAMES =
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

  private SavedSettings() {}

  /** Only the client's own settings. */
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
