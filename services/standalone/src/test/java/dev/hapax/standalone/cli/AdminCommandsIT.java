package dev.hapax.standalone.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Those that leave other tests alone. {@link DisasterRecoveryIT} runs the rest. */
@ExtendWith(SharedServer.class)
final class AdminCommandsIT {
  private Cli cli;

  @BeforeEach
  void connect(Server server, @TempDir Path home) throws IOException {
    cli = new Cli(home, server, "none");
  }

  @Test
  void aCheckpointShowsAmongTheJobsAndCheckpoints() throws Exception {
    JsonNode job = JsonMapper.shared().readTree(cli.run(0, "admin checkpoint --json"));
    assertThat(cli.run(0, "admin checkpoints"))
        .contains(job.at("/figures/checkpoint") + "  complete up to");
    assertThat(cli.run(0, "admin jobs"))
        .containsPattern(job.required("id") + "  \\S+  checkpoint +done");
    cli.run(4, "admin cancel " + job.required("id"));
  }

  @Test
  void aZoneGetsThePolicyThatItsOptionsName() throws Exception {
    cli.run(
        0,
        "admin zone create cli-tuned --policy tuned --blowup 1.1 --dummy-percent 20 --always-write");
    assertThat(
            JsonMapper.shared()
                .readTree(cli.run(0, "admin zone show cli-tuned --json"))
                .required("privacy"))
        .hasToString(
            "{\"policy\":\"tuned\",\"blowup\":1.1,\"sketchWidth\":2097152,\"dummyPercent\":20,\"alwaysWrite\":true}");
    cli.run(2, "admin zone create other --sketch-width 5");
    assertThat(cli.errors()).contains("--sketch-width needs --policy estimated or tuned");
  }

  @Test
  void aZoneStoresAsItsOptionsSay() throws Exception {
    cli.run(0, "admin zone create cli-dense --compression-level 9 --no-tar-aware");

    JsonNode zone = JsonMapper.shared().readTree(cli.run(0, "admin zone show cli-dense --json"));
    assertThat(zone.required("compressionLevel").intValue()).isEqualTo(9);
    assertThat(zone.required("tarAware").booleanValue()).isFalse();
  }

  @Test
  void aTenantsLimitsAreSetShownAndLifted(Admin admin) throws Exception {
    cli.run(
        0,
        "admin tenant create cli-limited --quota-bytes 2G --requests-per-second 50 --zone "
            + admin.newZone().name());
    cli.run(0, "admin tenant set cli-limited --requests-per-second none --suspended true");

    assertThat(cli.run(0, "admin tenant show cli-limited --json"))
        .contains("\"quotaBytes\":2147483648", "\"suspended\":true")
        .doesNotContain("requestsPerSecond");
    assertThat(cli.run(0, "admin tenant list")).contains("cli-limited (suspended)");
    cli.run(2, "admin split 7");
  }

  @Test
  void whatCouldDoHarmIsRefused() throws Exception {
    cli.run(2, "admin tenant remove nobody");
    assertThat(cli.errors()).contains("--yes");
    cli.run(2, "admin gc --grace 7");
    cli.run(4, "admin restore");
  }
}
