package dev.hapax.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What someone gets who sets no option, from a host that may lie. */
@ExtendWith(SharedServer.class)
class SafeDefaultsIT {
  private static final byte[] SECRET = "secret".getBytes(UTF_8);

  @TempDir Path home;
  private Tenant tenant;
  private Cli cli;

  @BeforeEach
  void connect(Tenant own) throws IOException {
    tenant = own;
    cli = new Cli(home, tenant.server(), tenant.token());
  }

  @Test
  void nothingMakesAKeyUnasked() throws Exception {
    for (String command :
        List.of("mb -q b --mode sealed", "key show", "volume create v --size 1M")) {
      cli.run(2, command);
      assertThat(cli.errors()).contains("hapax key new FILE");
    }
    cli.run(3, "key new missing/backup.key");
    cli.run(2, "key show");

    String id = cli.field("keyId", "key new backup.key");
    cli.run(4, "key new other.key");
    assertThat(home.resolve("other.key")).doesNotExist();
    assertThat(machine("restored").field("keyId", "key import ../backup.key")).isEqualTo(id);
  }

  @Test
  void aBucketIsSealedAndTheFirstExportOpensItOnAnotherMachine() throws Exception {
    cli.run(0, "key new backup.key");
    assertThat(cli.run(0, "mb b")).contains("sealed");
    assertThat(cli.errors()).contains("simulated, so whoever is root on the server can read");
    cli.pipe(0, SECRET, "put - b/k");
    cli.run(0, "bucket rotate-key b");

    tenant.call("GET", "/v1/buckets/b/objects/k").expect(403);
    Cli restored = machine("restored");
    restored.run(0, "key import ../backup.key");
    assertThat(restored.run(0, "get b/k -")).isEqualTo("secret");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void onATerminalTheFirstBucketOffersAKey() throws Exception {
    cli.launcher.addAll(
        List.of("/bin/sh", "-c", "exec /usr/bin/script -qec \"$*\" /dev/null", "sh"));
    Process mb = cli.start("mb b", "terminal");
    try (Writer keyboard = mb.outputWriter()) {
      answer(keyboard, "its backup", "backup.key");
      answer(keyboard, "Passphrase", "");
      assertThat(mb.waitFor(Server.PATIENCE)).isTrue();
    } finally {
      mb.destroyForcibly();
    }
    cli.launcher.clear();

    assertThat(home.resolve("terminal.out")).content().contains("made the sealed bucket b");
    assertThat(machine("restored").field("keyId", "key import ../backup.key"))
        .isEqualTo(cli.field("keyId", "key show"));
  }

  @Test
  void anExportWithAPassphraseOpensOnlyWithIt() throws Exception {
    Files.writeString(home.resolve("pass"), "caf\u00e9 au lait\n");
    Files.writeString(home.resolve("from-windows"), "cafe\u0301 au lait\r\n", UTF_16);
    Files.writeString(home.resolve("wrong"), "tea\n");
    String id = cli.field("keyId", "key new backup.key --passphrase-file pass");

    Cli restored = machine("restored");
    restored.run(2, "key import ../backup.key");
    assertThat(restored.errors()).contains("--passphrase-file");
    restored.run(7, "key import ../backup.key --passphrase-file ../wrong");
    assertThat(
            restored.field("keyId", "key import ../backup.key --passphrase-file ../from-windows"))
        .isEqualTo(id);
  }

  @Test
  void aProfileWithAKeyTakesNoGatewayBucketOnTheHostsWord() throws Exception {
    tenant.put("k", "forged").expect(201);
    assertThat(cli.run(0, "get files/k -")).isEqualTo("forged");
    cli.run(0, "mb own --mode gateway");
    cli.withKey();

    cli.run(5, "get files/k -");
    cli.pipe(5, new byte[0], "put - files/new");
    assertThat(tenant.keys("")).containsExactly("k");

    cli.variables.put(
        "HAPAX_URL", tenant.server().url().toString().replace("127.0.0.1", "localhost"));
    cli.pipe(0, SECRET, "put - own/k");
    cli.run(0, "bucket accept files --mode gateway");
    assertThat(cli.run(0, "get files/k -")).isEqualTo("forged");
  }

  @Test
  void savedTokensAndConsentHoldOnlyForTheirOwnServer() throws Exception {
    cli.withKey().run(0, "profile save");
    cli.variables
        .keySet()
        .removeAll(List.of("HAPAX_TOKEN", "HAPAX_ADMIN_TOKEN", "HAPAX_ALLOW_SIMULATED"));
    cli.run(0, "ls");

    cli.variables.put(
        "HAPAX_URL", tenant.server().url().toString().replace("127.0.0.1", "localhost"));
    cli.run(2, "ls");
    cli.run(2, "admin stats");
    cli.variables.put("HAPAX_TOKEN", tenant.token());
    cli.run(5, "mb b --mode sealed");
    assertThat(cli.errors()).contains("HAPAX_ALLOW_SIMULATED");
  }

  @Test
  void aClaimedMeasurementIsNoProofOfIt() throws Exception {
    cli.run(5, "attest --measurement " + cli.field("measurement", "attest"));
    assertThat(cli.errors()).contains("simulated");
  }

  @Test
  void theZoneThatAttestShowedHoldsForANewTokenUnderAnyUrl(Admin admin) throws Exception {
    cli.withKey().run(0, "attest");

    cli.variables.put("HAPAX_TOKEN", admin.newTenant().token());
    cli.run(5, "mb b --mode sealed");
    cli.variables.put(
        "HAPAX_URL", tenant.server().url().toString().replace("127.0.0.1", "localhost"));
    cli.run(5, "mb b --mode sealed");
    cli.run(5, "volume create v --size 1M");

    cli.run(0, "attest --accept-tenant");
    cli.run(0, "mb b --mode sealed");
  }

  @Test
  void aNewTokenMustBeTheSameTenantsEvenInTheSameZone(Admin admin) throws Exception {
    Admin.Zone zone = admin.newZone();
    cli.withKey().variables.put("HAPAX_TOKEN", admin.newTenant(zone).token());
    cli.run(0, "mb b --mode sealed");
    cli.variables.put("HAPAX_TOKEN", cli.field("token", "access create"));
    cli.pipe(0, SECRET, "put - b/k");

    cli.variables.put("HAPAX_TOKEN", admin.newTenant(zone).token());
    cli.run(5, "mb b --mode sealed");
  }

  private void answer(Writer keyboard, String prompt, String line) throws IOException {
    await()
        .atMost(Server.PATIENCE)
        .until(() -> Files.readString(home.resolve("terminal.out")).contains(prompt));
    keyboard.append(line).append('\n').flush();
  }

  private Cli machine(String name) throws IOException {
    return new Cli(home.resolve(name), tenant.server(), tenant.token());
  }
}
