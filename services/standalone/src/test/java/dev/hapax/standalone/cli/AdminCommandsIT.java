package dev.hapax.standalone.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.hapax.sdk.settings.SettingsFile;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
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
            "{\"policy\":\"tuned\",\"blowup\":1.1,\"sketchWidth\":2097152,\"dummyPercent\":20,\"alwaysWrite\":true,\"trustedTenants\":false}");
    assertThat(cli.run(0, "admin zone create cli-trusting --trusted-tenants --json"))
        .contains("\"trustedTenants\":true");
    assertThat(cli.run(0, "admin zone create cli-claims --cross-tenant-claims --json"))
        .contains("\"trustedTenants\":true");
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
  void aNewTenantAndItsNextKeyArePrintedAsFilesForAProfile(
      Server server, Admin admin, @TempDir Path home) throws Exception {
    var tenant = new Cli(home, server, "none");
    tenant.variables.keySet().removeIf(it -> it.startsWith("HAPAX_"));

    String first =
        cli.run(0, "admin tenant create cli-locked-out --zone " + admin.newZone().name());
    tenant.pipe(0, first.getBytes(UTF_8), "profile save -");
    tenant.run(0, "mb files --mode gateway");

    String lost = SettingsFile.parse("first", first).get("AWS_ACCESS_KEY_ID");
    cli.run(0, "admin tenant access revoke cli-locked-out " + lost);
    new Client(server, SettingsFile.parse("first", first).get("HAPAX_TOKEN"))
        .call("GET", "/v1/buckets")
        .expect(401);

    String next = cli.run(0, "admin tenant access create cli-locked-out --label again");
    tenant.pipe(0, next.getBytes(UTF_8), "profile save -");
    assertThat(tenant.run(0, "ls")).contains("files");
    assertThat(first + next).doesNotContain(admin.token());
    assertThat(cli.run(0, "admin tenant access list cli-locked-out").lines())
        .singleElement(STRING)
        .startsWith(SettingsFile.parse("next", next).get("AWS_ACCESS_KEY_ID"))
        .endsWith("again");
  }

  @Test
  void aNewTenantsJsonHasItsNameAndSecretsOnly() throws Exception {
    assertThat(
            JsonMapper.shared()
                .readTree(cli.run(0, "admin tenant create cli-json --json"))
                .propertyNames())
        .containsExactly("name", "token", "accessKeyId", "secretAccessKey");
  }

  @Test
  void whatCouldDoHarmIsRefused() throws Exception {
    cli.run(2, "admin tenant remove nobody");
    assertThat(cli.errors()).contains("--yes");
    cli.run(2, "admin gc --grace 7");
    cli.run(4, "admin restore");
  }
}
