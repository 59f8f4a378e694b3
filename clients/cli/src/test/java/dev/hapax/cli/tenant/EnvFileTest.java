package dev.hapax.cli.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.settings.SettingsFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EnvFileTest {
  private static final String URL = "https://store.example/a&b;$(true)";

  @Test
  void aShellAndAProfileReadEachValueAsText(@TempDir Path config) throws IOException {
    ClientSettings operator =
        ClientSettings.from(
            Map.of(
                "XDG_CONFIG_HOME", config.toString(), "HAPAX_URL", URL, "HAPAX_ADMIN_TOKEN", "x"));

    String file =
        String.join("\n", EnvFile.forServerOf(operator).linesWith("t", "id", "it's `true`"));

    assertThat(SettingsFile.parse("file", file))
        .containsEntry("HAPAX_URL", URL)
        .containsOnlyKeys("HAPAX_URL", "HAPAX_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY");
    String script = file + "\nprintf '%s %s' \"$HAPAX_URL\" \"$AWS_SECRET_ACCESS_KEY\"";
    byte[] printed = new ProcessBuilder("sh", "-c", script).start().getInputStream().readAllBytes();
    assertThat(new String(printed, UTF_8)).isEqualTo(URL + " it's `true`");
  }
}
