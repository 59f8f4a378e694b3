package dev.hapax.standalone.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnvFilesTest {
  private static final String TOKEN = "0123456789abcdef";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HAPAX_ADMIN_TOKEN=@",
        "HAPAX_ADMIN_TOKEN=@\r\n",
        "HAPAX_ADMIN_TOKEN=\"@\"\r\n",
        "export HAPAX_ADMIN_TOKEN='@'\n",
        "\uFEFFHAPAX_ADMIN_TOKEN = @ # mine\n",
        "# HAPAX_ADMIN_TOKEN=an-older-token-than-this\nHAPAX_ADMIN_TOKEN=@\n"
      })
  void anEditedAdminFileIsUnderstood(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("admin.env"), text.replace("@", TOKEN));
    assertThat(EnvFiles.adminToken(file)).isEqualTo(TOKEN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "HAPAX_ADMIN_TOKEN=\nOTHER=0123456789abcdef", "HAPAX_ADMIN_TOKEN=short"})
  void aMissingOrShortTokenIsRefused(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("admin.env"), text);
    assertThatThrownBy(() -> EnvFiles.adminToken(file))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("delete the file");
  }

  @Test
  void anExistingTenantFileOnlyGetsTheNewAddress() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("tenant.env"), "HAPAX_URL=http://127.0.0.1:1\r\nHAPAX_TOKEN=mine\r\n");
    EnvFiles.writeTenant(
        file,
        "http://127.0.0.1:2",
        "http://127.0.0.1:3",
        "HAPAX_ALLOW_SIMULATED=true",
        () -> {
          throw new AssertionError("asked for a new credential");
        });
    assertThat(Files.readString(file))
        .isEqualTo("HAPAX_URL=http://127.0.0.1:2\r\nHAPAX_TOKEN=mine\r\n");
  }
}
