package dev.hapax.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.ClientSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ProfileTest {
  @Test
  void aProfileKeepsTheAuthoritiesThatItsServerNeeds(@TempDir Path home) throws IOException {
    Path file =
        Files.writeString(
            home.resolve("tenant.env"), "HAPAX_URL=https://127.0.0.1:1\nHAPAX_CA_FILE=/ca.crt\n");
    Map<String, String> variables = Map.of("XDG_CONFIG_HOME", home.toString());
    OutputStream none = OutputStream.nullOutputStream();

    assertThat(Main.run(variables, none, none, "profile", "save", file.toString())).isZero();
    assertThat(ClientSettings.from(variables).get("HAPAX_CA_FILE")).contains("/ca.crt");
  }
}
