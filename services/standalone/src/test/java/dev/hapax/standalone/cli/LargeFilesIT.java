package dev.hapax.standalone.cli;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedServer.class)
final class LargeFilesIT {
  private static final byte[] BYTES = random(1, 4 * MIB);

  @TempDir Path home;
  private Tenant tenant;
  private Relay relay;
  private Cli cli;

  @BeforeEach
  void connect(Tenant newTenant) throws IOException {
    tenant = newTenant;
    relay = new Relay(tenant.server());
    cli = new Cli(home, tenant.server(), tenant.token());
    cli.variables.putAll(Map.of("HAPAX_URL", relay.url(), "HAPAX_PART_SIZE", "1M"));
    Files.write(Files.createDirectory(home.resolve("in")).resolve("big"), BYTES);
  }

  @AfterEach
  void close() throws IOException {
    relay.close();
  }

  @Test
  void aSecondPutWaitsForTheFirstAndGoesOnWhereThatWasKilled() throws Exception {
    relay.cutAfter(2 * MIB + MIB / 2);
    Process first = cli.start("put in/big files/big --retries 999", "first");
    Process second = null;
    try {
      await().atMost(Server.PATIENCE).until(() -> printed("first").contains("Trying again"));
      var direct = new Cli(home, tenant.server(), tenant.token());
      direct.variables.put("HAPAX_PART_SIZE", "1M");
      second = direct.start("put in/big files/big", "second");
      await()
          .atMost(Server.PATIENCE)
          .until(() -> printed("second").contains("Waiting for another"));
      first.destroyForcibly();
      assertThat(second.waitFor(Server.PATIENCE)).isTrue();
      assertThat(second.exitValue()).as(printed("second")).isZero();
    } finally {
      first.destroyForcibly();
      if (second != null) {
        second.destroyForcibly();
      }
    }
    assertThat(printed("second")).contains("2 of 4 parts");
    cli.variables.put("HAPAX_URL", tenant.server().url().toString());
    cli.run(0, "cp files/big files/dir/ --meta colour=red");
    tenant.assertHolds("dir/big", BYTES);
    assertThat(tenant.head("dir/big").header("x-hapax-meta-colour")).isEqualTo("red");
  }

  @Test
  void syncResumes() throws Exception {
    cli.withKey().run(0, "mb b --mode sealed");
    relay.cutAfter(3 * MIB + MIB / 2);
    cli.run(6, "sync in hapax://b --retries 0");
    relay.mend();
    cli.run(0, "sync in hapax://b");
    assertThat(relay.bytesSent()).isLessThan(2L * MIB);
    assertThat(Arrays.mismatch(cli.pipe(0, new byte[0], "get b/big -"), BYTES)).isEqualTo(-1);
  }

  @Test
  void abortingAnUploadFreesItsPartsAndItsJournal() throws Exception {
    relay.cutAfter(MIB + MIB / 2);
    cli.run(6, "put in/big files/red\033[31m --retries 0");
    relay.mend();
    assertThat(cli.run(0, "uploads list files")).contains(MIB + "  red\\u001b[31m");
    cli.run(2, "uploads abort files");
    cli.run(0, "uploads abort files/red --all");
    assertThat(tenant.usage("uploads")).isZero();
    assertThat(home.resolve("config/hapax/default/uploads")).isEmptyDirectory();
  }

  private String printed(String name) throws IOException {
    return Files.readString(home.resolve(name + ".err"));
  }
}
