package dev.hapax.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ProfileTest {
  @TempDir Path home;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @Test
  void keepsTheCertificateAuthorities() throws IOException {
    assertThat(save("HAPAX_URL=https://localhost:1\nHAPAX_CA_FILE=/ca.pem\n".getBytes(UTF_8)))
        .isZero();
    assertThat(run("profile", "show")).isZero();
    assertThat(printed.toString(UTF_8))
        .contains("HAPAX_CA_FILE: /ca.pem")
        .doesNotContain("left out");
  }

  @Test
  void readsWhatEditorsAndShellsWrite() throws IOException {
    assertThat(save("# mine\r\nexport HAPAX_URL='http://localhost:1' # here\r\n".getBytes(UTF_16)))
        .isZero();
    assertThat(home.resolve("hapax/default/settings.env"))
        .hasContent("HAPAX_URL=http://localhost:1\n");
  }

  @Test
  void namesABadLineWithoutQuotingIt() throws IOException {
    assertThat(save("HAPAX_URL=http://localhost:1\nsesame\n".getBytes(UTF_8))).isEqualTo(2);
    assertThat(printed.toString(UTF_8)).contains("line 2 of").doesNotContain("sesame");
  }

  @Test
  void aFileChoosesNoTrustRootAndSaysWhatItAccepts() throws IOException {
    String file =
        "HAPAX_URL=http://localhost:1\nHAPAX_ALLOW_SIMULATED=true\nHAPAX_SGX_ROOT="
            + "0".repeat(64);

    assertThat(save(file.getBytes(UTF_8))).isZero();

    assertThat(home.resolve("hapax/default/settings.env"))
        .content()
        .doesNotContain("HAPAX_SGX_ROOT");
    assertThat(printed.toString(UTF_8))
        .contains("left out HAPAX_SGX_ROOT", "accepts a simulated enclave");
  }

  private int save(byte[] file) throws IOException {
    return run("profile", "save", Files.write(home.resolve("tenant.env"), file).toString());
  }

  private int run(String... arguments) {
    return Main.run(Map.of("XDG_CONFIG_HOME", home.toString()), printed, printed, arguments);
  }
}
