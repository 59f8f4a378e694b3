package dev.hapax.standalone.cli;

import static dev.hapax.standalone.fixture.Content.random;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedServer.class)
final class CommandLineIT {
  @TempDir Path home;
  private Tenant tenant;
  private Cli cli;

  @BeforeEach
  void connect(Tenant newTenant) throws IOException {
    tenant = newTenant;
    cli = new Cli(home, tenant.server(), tenant.token());
  }

  @ParameterizedTest
  @ValueSource(strings = {"gateway", "sealed"})
  void bytesSurviveFilesAndPipes(String mode) throws Exception {
    byte[] bytes = random(1, 3_000_000);
    cli.withKey().run(0, "mb b --mode " + mode);
    cli.pipe(0, bytes, "put - b/piped");
    cli.run(0, "get b/piped .");
    cli.run(0, "put piped b/again/");
    assertThat(Arrays.mismatch(cli.pipe(0, new byte[0], "get b/again/piped -"), bytes))
        .isEqualTo(-1);
  }

  @Test
  void metadataOutsideAsciiComesBackAsItWasGiven() throws Exception {
    cli.pipe(0, new byte[1], "put - files/key --meta title=ἅπαξ-voilà");
    assertThat(cli.run(0, "get files/key copy --json")).contains("\"title\":\"ἅπαξ-voilà\"");
    try (RawConnection connection = tenant.connect()) {
      assertThat(connection.request("GET", Tenant.path("key")).reply().header("X-Hapax-Meta-Title"))
          .isEqualTo("ἅπαξ-voilà");
    }
  }

  @Test
  void syncSeesAnEditOfTheSameSizeAndRestoresTimes() throws Exception {
    Path file =
        Files.writeString(Files.createDirectories(home.resolve("in/sub")).resolve("a"), "one");
    tenant.put("p/surplus", "x");
    cli.run(0, "sync in files/p");
    Files.writeString(file, "two");
    assertThat(cli.run(0, "sync in files/p --delete")).contains("1 copied, 0 unchanged, 1 deleted");
    cli.run(0, "sync files/p out");
    assertThat(home.resolve("out/sub/a")).hasContent("two");
    assertThat(Files.getLastModifiedTime(home.resolve("out/sub/a")))
        .isEqualTo(Files.getLastModifiedTime(file));
    assertThat(cli.run(0, "sync out hapax://files/p")).contains("0 copied, 1 unchanged");
  }

  @Test
  void hostileKeysStayInsideTheTargetAndOffTheTerminal() throws Exception {
    Path outside = Files.createDirectory(home.resolve("outside"));
    Path target = Files.createDirectory(home.resolve("target"));
    Files.createSymbolicLink(target.resolve("link"), outside);
    Files.writeString(target.resolve("surplus"), "kept");
    for (String key : List.of("../outside/a", outside + "/b", "link/c", "red\033[31m")) {
      tenant.put(key, "x");
    }
    cli.run(1, "sync files target --delete");
    assertThat(outside).isEmptyDirectory();
    assertThat(target.toFile().list()).containsExactlyInAnyOrder("link", "surplus", "red\033[31m");
    assertThat(cli.run(0, "ls -r files")).contains("red\\u001b[31m");
  }

  @Test
  void anArgumentThatIsNotUtf8IsRefusedButAKeyMayHoldTheReplacementCharacter() throws Exception {
    Files.writeString(home.resolve("file"), "text");
    cli.launcher.addAll(List.of("sh", "-c", "exec \"$@\" \"$(printf \"$KEY\")\"", "sh"));

    cli.variables.put("KEY", "files/caf\\351");
    cli.run(2, "put file");
    assertThat(cli.errors()).contains("not valid UTF-8");
    cli.variables.put("KEY", "files/real\\357\\277\\275");
    cli.run(0, "put file");

    assertThat(tenant.keys("")).containsExactly("real\uFFFD");
  }

  @Test
  void exitCodesTellFailuresApart() throws Exception {
    tenant.put("a/b", "x");
    tenant.put("ab", "x");
    cli.run(2, "mb b --mode plain");
    cli.run(3, "get files/absent file");
    assertThat(cli.errors()).hasLineCount(1);
    cli.run(0, "rm -r files/a");
    assertThat(tenant.keys("")).containsExactly("ab");
    cli.run(4, "put - files/ab --if-new");
  }

  @Test
  void aSimulatedEnclaveIsNamedAndNeedsConsent() throws Exception {
    assertThat(cli.run(0, "attest")).startsWith("SIMULATED");
    cli.variables.remove("HAPAX_ALLOW_SIMULATED");
    cli.run(5, "ls");
  }

  @Test
  void anExportedKeyOpensTheBucketElsewhere() throws Exception {
    cli.withKey().run(0, "mb b --mode sealed");
    cli.pipe(0, "secret".getBytes(UTF_8), "put - b/k");
    cli.run(0, "key export key");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(home.resolve("key"))))
        .isEqualTo("rw-------");
    cli.run(4, "key export key");
    var other = new Cli(home.resolve("other"), tenant.server(), tenant.token());
    other.run(7, "get b/k -");
    other.run(0, "key import ../key");
    assertThat(other.run(0, "get b/k -")).isEqualTo("secret");
  }

  @Test
  void aPrivateZoneTakesOnlyKeysThatItsSignerAdmits() throws Exception {
    String zoneId = cli.withKey().field("id", "admin zone create cli-club --private");
    var member =
        new Cli(
            home.resolve("member"),
            tenant.server(),
            cli.field("token", "admin tenant create cli-member --zone cli-club"));
    member.withKey().run(7, "mb b --mode sealed");
    String membership = cli.run(0, "key admit " + zoneId + " " + member.field("keyId", "key show"));
    member.pipe(0, membership.getBytes(UTF_8), "key join -");
    member.run(0, "mb b --mode sealed");
  }
}
