package dev.hapax.standalone.enclave;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.attestation.collateral.MockCollateralServer;
import dev.hapax.attestation.dcap.TestCa;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.Attestation;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.OwnerClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The life of a cluster on the code that runs in SGX, with a test CA in Intel's place. */
@EnabledOnOs(OS.LINUX)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SgxPathIT {
  private static final byte[] SECRET = random(1, 2 * MIB);
  private static final TestCa CA = new TestCa();

  @TempDir static Path home;
  private static MockCollateralServer pccs;
  private static StandInSgx first;
  private static StandInSgx upgrade;
  private static Server server;
  private static String clusterId;

  @BeforeAll
  static void prepare() throws IOException {
    pccs = MockCollateralServer.serving(CA);
    first = new StandInSgx(home.resolve("first"), CA);
    upgrade = new StandInSgx(home.resolve("upgrade"), CA);
    server =
        new Server(home)
            .withVariable("HAPAX_ATTESTATION_FOLDER", StandInSgx.FOLDER)
            .withVariable("HAPAX_SGX_ROOT", Bytes.hex(CA.root().sha256()));
  }

  @AfterAll
  static void stop() {
    server.close();
    pccs.close();
  }

  @Test
  @Order(1)
  void theOwnerHasTheEnclaveMakeTheRootKey() throws IOException {
    server.startWithoutKey(flags(first));
    server.anonymous().call("GET", "/readyz").expect(503);
    try (var blind = new OwnerClient(owner());
        var owner = new OwnerClient(owner().with("HAPAX_MEASUREMENTS", first.measurement()))) {
      assertFails(
          "untrusted", "HAPAX_MEASUREMENTS", () -> blind.init(home.resolve("shares"), 2, 3));
      clusterId = owner.init(home.resolve("shares"), 2, 3).clusterId().orElseThrow();
      assertFails("already-exists", "root key", () -> owner.init(home.resolve("more"), 2, 3));
    }
    server.awaitReady();
    assertThat(server.greeting()).doesNotContain("simulated");
    assertThat(server.data().resolve("recovery")).doesNotExist();
    assertThat(server.data().resolveSibling("share")).doesNotExist();
    assertThat(server.variable("tenant.env", "HAPAX_CLUSTER_ID")).isEqualTo(clusterId);
  }

  @Test
  @Order(2)
  void aClientVerifiesTheQuoteAndStores() {
    try (var hapax = new HapaxClient(SdkSettings.withKey(tenant()))) {
      Attestation proved = hapax.attest();
      assertThat(proved.simulated()).isFalse();
      assertThat(proved.measurement()).isEqualTo(first.measurement());
      assertThat(proved.tcbStatus()).contains("UpToDate");
      hapax.createBucket("vault", BucketMode.SEALED);
      hapax.put("vault", "k", Content.ofBytes(SECRET), PutOptions.NONE);
    }
    assertStillReads();
    assertThat(pccs.requests()).isNotEmpty();
  }

  @Test
  @Order(2)
  @Slow
  void onlyAProverInSgxOnTheClustersBuildIsEnrolled() throws Exception {
    Admin.Zone zone = server.admin().newZoneWith("'crossTenantClaims':true");
    Cli without = clientIn(zone, "without");
    without.pipe(0, SECRET, "put - b/k");

    Cli cli = clientIn(zone, "with");
    cli.variables.put("HAPAX_PROVER", "simulated");
    cli.run(7, "put - b/k");
    assertThat(cli.errors()).contains("refuses a simulated prover");
    cli.variables.putAll(
        Map.of(
            "HAPAX_PROVER",
            "process",
            "HAPAX_PROVER_IMAGE",
            upgrade.jar(),
            "HAPAX_PCCS",
            pccs.url().toString(),
            "HAPAX_ATTESTATION_FOLDER",
            StandInSgx.FOLDER));
    cli.run(7, "put - b/k");
    assertThat(cli.errors()).contains("must run the cluster's build");

    cli.variables.put("HAPAX_PROVER_IMAGE", first.jar());
    long received = server.admin().metric("hapax_upload_bytes_total");
    cli.pipe(0, SECRET, "put - b/k");
    assertThat(server.admin().metric("hapax_upload_bytes_total") - received)
        .isLessThan(SECRET.length / 50);
    assertThat(cli.pipe(0, new byte[0], "get b/k -")).isEqualTo(SECRET);
  }

  @Test
  @Order(3)
  void aClientRefusesAnotherRootADebugEnclaveAndABlindFirstContact() {
    ClientSettings stranger = settings(tenantClient(), "stranger");
    try (var trustsIntel = new HapaxClient(tenant().with("HAPAX_SGX_ROOT", ""));
        var blind = new HapaxClient(stranger.with("HAPAX_MEASUREMENTS", first.measurement()));
        var hapax = new HapaxClient(tenant())) {
      assertFails("untrusted", "root", trustsIntel::attest);
      assertFails("untrusted", "first contact", blind::attest);
      first.setDebug(true);
      assertFails("untrusted", "debug", hapax::attest);
    } finally {
      first.setDebug(false);
    }
  }

  @Test
  @Order(4)
  @Slow
  void aNewBuildGetsNothingUntilTheOwnerHasApprovedIt() throws IOException {
    server.kill();
    assertThat(server.refusedStart(flags(upgrade)))
        .contains("another enclave build", "--previous-enclave");
    assertThat(server.refusedStart(flags(upgrade, "--previous-enclave", first.jar())))
        .contains("has not approved the build " + upgrade.measurement());
    assertThat(server.refusedStart("--enclave", "simulated")).contains("made in SGX");
  }

  @Test
  @Order(5)
  void aRestartUnsealsByItself() throws IOException {
    server.kill();
    server.start(flags(first));
    assertStillReads();
  }

  @Test
  @Order(6)
  @Slow
  void anApprovedBuildGetsTheRootKeyFromTheOldOne() throws IOException {
    try (var owner = new OwnerClient(owner())) {
      owner.approve(Files.readAllBytes(home.resolve("shares/owner.key")), upgrade.measurement());
    }
    server.kill();
    server.start(flags(upgrade, "--previous-enclave", first.jar()));
    assertStillReads();
  }

  @Test
  @Order(7)
  @Slow
  void afterAMicrocodeUpdateTheSharesBringTheRootKeyBack() throws IOException {
    server.kill();
    upgrade.updateMicrocode();
    assertThat(server.refusedStart(flags(upgrade)))
        .contains("microcode", "--recover", "hapax admin recover");
    server.startWithoutKey(flags(upgrade, "--recover"));
    try (var holder = new OwnerClient(settings(server.admin(), "holder"))) {
      assertThat(holder.recover(Files.readAllBytes(home.resolve("shares/share-3.key"))))
          .isEqualTo(1);
      assertThat(holder.recover(Files.readAllBytes(home.resolve("shares/share-1.key")))).isZero();
    }
    server.awaitReady();
    assertStillReads();
  }

  @Test
  @Order(8)
  @Slow
  void theSharesAlsoMendALostKeysFolder() throws IOException {
    server.kill();
    Folders.delete(server.data().resolve("keys"));
    server.startWithoutKey(flags(upgrade, "--recover"));
    try (var holder = new OwnerClient(owner().with("HAPAX_MEASUREMENTS", upgrade.measurement()))) {
      byte[] second = Files.readAllBytes(home.resolve("shares/share-2.key"));
      assertThat(holder.recover(second)).isEqualTo(1);
      assertThat(holder.recover(second)).isEqualTo(1);
      assertThat(holder.recover(Files.readAllBytes(home.resolve("shares/share-3.key")))).isZero();
    }
    server.awaitReady();
    assertStillReads();
  }

  private static void assertStillReads() {
    try (var hapax = new HapaxClient(tenant())) {
      assertThat(read(hapax, "vault", "k")).isEqualTo(SECRET);
    }
  }

  private static String[] flags(StandInSgx sgx, String... more) {
    return Stream.concat(
            Stream.of(
                "--enclave",
                "process",
                "--enclave-image",
                sgx.jar(),
                "--pccs",
                pccs.url().toString()),
            Stream.of(more))
        .toArray(String[]::new);
  }

  private static ClientSettings owner() {
    return settings(server.admin(), "owner");
  }

  private static ClientSettings tenant() {
    return settings(tenantClient(), "tenant").with("HAPAX_CLUSTER_ID", clusterId);
  }

  private static Client tenantClient() {
    return new Client(server, server.variable("tenant.env", "HAPAX_TOKEN"));
  }

  private static ClientSettings settings(Client client, String machine) {
    return SdkSettings.of(client, home.resolve(machine))
        .with("HAPAX_ALLOW_SIMULATED", "false")
        .with("HAPAX_SGX_ROOT", Bytes.hex(CA.root().sha256()));
  }

  private static Cli clientIn(Admin.Zone zone, String machine) throws Exception {
    var cli = new Cli(home.resolve(machine), server, server.admin().newTenant(zone).token());
    cli.variables.putAll(
        Map.of(
            "HAPAX_ALLOW_SIMULATED",
            "false",
            "HAPAX_CLUSTER_ID",
            clusterId,
            "HAPAX_SGX_ROOT",
            Bytes.hex(CA.root().sha256())));
    cli.withKey().run(0, "mb b --mode client-encrypted");
    return cli;
  }
}
