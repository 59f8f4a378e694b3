package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("contract")
@Tag("bridge")
@ExtendWith(SharedServer.class)
class SealedBucketsIT {
  private static final byte[] SECRET = random(1, 3 * MIB);

  @TempDir Path config;
  @TempDir Path otherConfig;

  @Test
  void theTokenAloneNeitherReadsNorWrites(Tenant tenant) {
    store(SdkSettings.of(tenant, config));
    assertThat(tenant.call("GET", "/v1/buckets/vault/objects/k").expect(403).json().toString())
        .contains("attested session");
    tenant.call("PUT", "/v1/buckets/vault/objects/k", "{}").expect(403);
    tenant.call("GET", "/v1/session").expect(400);
    try (var hapax = new HapaxClient(SdkSettings.of(tenant, config))) {
      assertThat(read(hapax, "vault", "k")).isEqualTo(SECRET);
    }
  }

  @Test
  void anotherMachineNeedsTheKey(Tenant tenant) {
    store(SdkSettings.of(tenant, config));
    ClientSettings other = SdkSettings.of(tenant, otherConfig);
    try (var hapax = new HapaxClient(other)) {
      assertFails("forbidden", "hapax key import", () -> hapax.get("vault", "k"));
      new ClientKeys(other)
          .importFrom(new ClientKeys(SdkSettings.of(tenant, config)).export().getBytes(UTF_8));
      assertThat(read(hapax, "vault", "k")).isEqualTo(SECRET);
    }
  }

  @Test
  void sealedDataStillDeduplicatesAcrossTenants(Admin admin) {
    Admin.Zone zone = admin.newZone();
    store(SdkSettings.of(admin.newTenant(zone), config));
    long before = admin.settledBytes();
    store(SdkSettings.of(admin.newTenant(zone), otherConfig));
    assertThat(admin.settledBytes() - before).isLessThan(SECRET.length / 100);
  }

  @Test
  void aBucketThatTurnsIntoAGatewayOneGetsNoContent(Tenant tenant) {
    store(SdkSettings.of(tenant, config));
    tenant.call("DELETE", "/v1/buckets/vault/objects/k").expect(204);
    tenant.call("DELETE", "/v1/buckets/vault").expect(204);
    tenant.call("PUT", "/v1/buckets/vault").expect(201);
    try (var hapax = new HapaxClient(SdkSettings.of(tenant, config))) {
      assertFails(
          "untrusted",
          "pinned as sealed",
          () -> hapax.put("vault", "k", Content.ofBytes(SECRET), PutOptions.NONE));
    }
    assertThat(tenant.usage("objects")).isZero();
  }

  @Test
  void aNewTokenInAnotherZoneDoesNotShedThePin(Tenant tenant, Admin admin) {
    store(SdkSettings.of(tenant, config));
    Tenant moved = admin.newTenant();
    moved.call("PUT", "/v1/buckets/vault", "{'mode':'sealed'}").expect(201);
    try (var hapax = new HapaxClient(SdkSettings.of(moved, config))) {
      assertFails(
          "untrusted",
          "another tenant or zone",
          () -> hapax.put("vault", "k", Content.ofBytes(SECRET), PutOptions.NONE));
    }
  }

  @Test
  void aSimulatedEnclaveOrAnotherClusterOrBuildIsRefused(Tenant tenant) {
    ClientSettings settings = SdkSettings.of(tenant, config);
    try (var strict = new HapaxClient(settings.with("HAPAX_ALLOW_SIMULATED", "false"));
        var elsewhere = new HapaxClient(settings.with("HAPAX_CLUSTER_ID", "0".repeat(64)));
        var otherBuild = new HapaxClient(settings.with("HAPAX_MEASUREMENTS", "0".repeat(64)));
        var wrongToken = new HapaxClient(settings.with("HAPAX_TOKEN", "wrong"));
        var hapax = new HapaxClient(settings)) {
      assertFails("untrusted", "HAPAX_ALLOW_SIMULATED", strict::attest);
      assertFails("untrusted", "HAPAX_ALLOW_SIMULATED", strict::buckets);
      assertFails(
          "untrusted",
          "HAPAX_CLUSTER_ID",
          () -> elsewhere.createBucket("vault", BucketMode.SEALED));
      assertFails("untrusted", "HAPAX_MEASUREMENTS", otherBuild::attest);
      assertFails("unauthenticated", "token", wrongToken::attest);
      assertThat(hapax.attest().clusterId())
          .isEqualTo(
              tenant.call("GET", "/v1/attestation").json().required("clusterId").stringValue());
    }
  }

  @Test
  void aPrivateZoneAdmitsOnlyTheKeysThatItsSignerHasSigned(Admin admin) {
    var signer = new ClientKeys(SdkSettings.keyed(admin, config));
    String zoneId;
    try (var operator = new AdminClient(SdkSettings.of(admin, config))) {
      zoneId =
          (String)
              operator
                  .createZone(Map.of("name", "private-zone", "memberSigner", signer.zoneSigner()))
                  .get("id");
    }
    var zone = new Admin.Zone("private-zone", zoneId);
    store(SdkSettings.of(admin.newTenant(zone), config));

    Tenant newcomer = admin.newTenant(zone);
    newcomer.put("guess", SECRET).expect(403);
    ClientSettings settings = SdkSettings.of(newcomer, otherConfig);
    assertFails("forbidden", "has not admitted", () -> store(settings));
    var keys = new ClientKeys(settings);
    keys.join(keys.admit(zoneId, keys.id()).getBytes(UTF_8));
    assertFails("forbidden", "has not admitted", () -> store(settings));
    keys.join(signer.admit(zoneId, keys.id()).getBytes(UTF_8));
    store(settings);
    assertThat(newcomer.usage("logicalBytes")).isEqualTo(SECRET.length);
  }

  private static void store(ClientSettings settings) {
    try (var hapax = new HapaxClient(SdkSettings.withKey(settings))) {
      hapax.createBucket("vault");
      hapax.put("vault", "k", Content.ofBytes(SECRET), PutOptions.NONE);
    }
  }
}
