package dev.hapax.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.settings.SettingsFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientSettingsTest {
  @ParameterizedTest
  @CsvSource({"'',false,false", "'','',true", "'',' ',true", "default,false,true"})
  void aVariableWinsOnlyIfItHasAValueAndNoProfileIsNamed(
      String profile, String variable, String inEffect, @TempDir Path home) throws IOException {
    Path saved = Files.createDirectories(home.resolve("hapax/default")).resolve(SettingsFile.NAME);
    Files.writeString(saved, "HAPAX_SEALED_ONLY=true\n");
    Files.setPosixFilePermissions(saved, PosixFilePermissions.fromString("rw-------"));

    ClientSettings settings =
        ClientSettings.from(
            Map.of(
                "XDG_CONFIG_HOME", home.toString(),
                "HAPAX_PROFILE", profile,
                "HAPAX_SEALED_ONLY", variable));

    assertThat(settings.get("HAPAX_SEALED_ONLY")).hasValue(inEffect);
  }

  @Test
  void theEnvironmentsTokenAndConsentDoNotGoToANamedProfilesServer(@TempDir Path home)
      throws IOException {
    Path saved = Files.createDirectories(home.resolve("hapax/work")).resolve(SettingsFile.NAME);
    Files.writeString(saved, "HAPAX_URL=https://work\nHAPAX_TOKEN=saved\n");

    ClientSettings settings =
        ClientSettings.from(
            Map.of(
                "XDG_CONFIG_HOME", home.toString(),
                "HAPAX_PROFILE", "work",
                "HAPAX_URL", "http://trial",
                "HAPAX_ADMIN_TOKEN", "of the trial",
                "HAPAX_ALLOW_SIMULATED", "true"));

    assertThat(settings.get("HAPAX_ADMIN_TOKEN")).isEmpty();
    assertThat(settings.get("HAPAX_ALLOW_SIMULATED")).isEmpty();
    assertThat(settings.with("HAPAX_URL", "https://WORK/").get("HAPAX_TOKEN")).hasValue("saved");
    assertThat(settings.with("HAPAX_URL", "http://other").get("HAPAX_TOKEN")).isEmpty();
  }
}
