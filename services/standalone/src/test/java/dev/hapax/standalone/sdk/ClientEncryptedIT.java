package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.joined;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.Content.repeating;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

@Tag("contract")
@ExtendWith(SharedServer.class)
class ClientEncryptedIT {
  private static final byte[] TAR = tar(1);

  @TempDir Path config;
  @TempDir Path otherConfig;

  @Test
  void aSecondUploadAndTheNextVersionSendLittle(Tenant tenant) throws IOException {
    ClientSettings settings = SdkSettings.keyed(tenant, config);
    try (var relay = new Relay(tenant.server())) {
      assertThat(shareSent(relay, settings, TAR)).isGreaterThan(0.8);
      assertThat(shareSent(relay, settings, TAR)).isLessThan(0.03);
      assertThat(shareSent(relay, settings, tar(2))).isLessThan(0.05);
    }
  }

  @Test
  void anotherTenantSendsLittleOnlyWithAProofInAZoneThatAllowsIt(Admin admin) throws IOException {
    Admin.Zone plain = admin.newZone();
    Admin.Zone sharing = admin.newZoneWith("'crossTenantClaims':true");
    try (var relay = new Relay(admin.server())) {
      shareSent(relay, SdkSettings.keyed(admin.newTenant(plain), config.resolve("1")), TAR);
      shareSent(relay, SdkSettings.keyed(admin.newTenant(sharing), config.resolve("2")), TAR);
      long stored = admin.settledBytes();

      assertThat(
              shareSent(
                  relay, SdkSettings.keyed(admin.newTenant(sharing), config.resolve("3")), TAR))
          .isLessThan(0.03);
      assertThat(
              shareSent(
                  relay,
                  SdkSettings.keyed(admin.newTenant(sharing), config.resolve("4"))
                      .with("HAPAX_PROVER", "off"),
                  TAR))
          .isGreaterThan(0.8);
      assertThat(
              shareSent(relay, SdkSettings.keyed(admin.newTenant(plain), config.resolve("5")), TAR))
          .isGreaterThan(0.8);
      assertThat(admin.settledBytes() - stored)
          .as("stored once all the same")
          .isLessThan(TAR.length / 10);
    }
  }

  @Test
  void aProverIsAttestedOnceAndRestartsFromItsSealedKey(Admin admin) throws IOException {
    ClientSettings settings =
        SdkSettings.keyed(admin.newTenant(admin.newZoneWith("'crossTenantClaims':true")), config);
    try (var relay = new Relay(admin.server())) {
      shareSent(relay, settings, random(1, 100_000));
      long enrolments = enrolments(admin);
      shareSent(relay, settings, random(2, 100_000));
      assertThat(enrolments(admin)).isPositive().isEqualTo(enrolments);
    }
  }

  @Test
  void aRevokedClientIsRefusedWhileTheOthersGoOnAndOldDataOpens(Tenant tenant) {
    JsonNode key = tenant.call("POST", "/v1/keys", "{}").expect(201).json();
    ClientSettings settings = SdkSettings.keyed(tenant, config);
    byte[] content = random(1, MIB);
    try (var staying = new HapaxClient(settings);
        var revoked =
            new HapaxClient(settings.with("HAPAX_TOKEN", key.required("token").stringValue()))) {
      staying.createBucket("b", BucketMode.CLIENT_ENCRYPTED);
      put(staying, "before", random(2, MIB));
      put(revoked, "old", content);
      tenant.call("DELETE", "/v1/keys/" + key.required("accessKeyId").stringValue()).expect(204);

      assertFails("unauthenticated", "token", () -> put(revoked, "new", content));
      new Client(tenant.server(), key.required("token").stringValue())
          .call("POST", "/v1/chunk-keys", "")
          .expect(401);
      put(staying, "after", content);
      assertThat(read(staying, "b", "old")).isEqualTo(content);
      assertThat(read(staying, "b", "after")).isEqualTo(content);
    }
  }

  @Test
  void aClientAtItsRateWaitsAndGoesOn(Admin admin) {
    try (var hapax =
        new HapaxClient(
            SdkSettings.keyed(admin.newTenant(admin.newZoneWith("'keysPerSecond':100")), config))) {
      hapax.createBucket("b", BucketMode.CLIENT_ENCRYPTED);
      byte[] content = random(1, 8 * MIB);
      put(hapax, "k", content);
      assertThat(read(hapax, "b", "k")).isEqualTo(content);
    }
  }

  @Test
  void theEnclavesKeyAloneOpensNothing(Tenant tenant) {
    // Only in a key of version 0.1.0 can the enclave's part be had without the other.
    ClientKey key = Keystore.generate().toBuilder().setSecret(Bytes.random(32)).build();
    tenant.call("PUT", "/v1/buckets/b", "{'mode':'client-encrypted'}").expect(201);
    try (HapaxClient hapax = clientWith(key, SdkSettings.of(tenant, config))) {
      put(hapax, "k", random(1, 100));
    }

    tenant.call("GET", "/v1/buckets/b/objects/k").expect(403);
    ClientKey partial = key.toBuilder().setRecipeSecret(Bytes.random(32)).build();
    try (HapaxClient hapax = clientWith(partial, SdkSettings.of(tenant, otherConfig))) {
      assertFails("damaged", "fails its check", () -> hapax.get("b", "k"));
    }
  }

  private static HapaxClient clientWith(ClientKey key, ClientSettings settings) {
    new Keystore(settings.folder()).storeIfAbsent(key);
    var hapax = new HapaxClient(settings);
    hapax.bucketKeys().accept("b", BucketMode.CLIENT_ENCRYPTED, /* legacyKey= */ true);
    return hapax;
  }

  @Test
  void aBucketThatTurnsIntoASealedOneGetsNoContent(Tenant tenant) {
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      hapax.createBucket("b", BucketMode.CLIENT_ENCRYPTED);
    }
    tenant.call("DELETE", "/v1/buckets/b").expect(204);
    tenant.call("PUT", "/v1/buckets/b", "{'mode':'sealed'}").expect(201);
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      assertFails("untrusted", "pinned as client-encrypted", () -> put(hapax, "k", TAR));
    }
  }

  @Test
  void anyMixOfContentReadsBackInAnyRange(Tenant tenant) throws IOException {
    var random = new Random(1);
    byte[] content =
        joined(
            new byte[3 * MIB],
            Arrays.copyOf(TAR, 2 * MIB),
            repeating(random(2, 70_000), 2 * MIB),
            tarOf(1, 3000, 100),
            tarOf(1, 300, 200),
            new byte[5000]);
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      hapax.createBucket("b", BucketMode.CLIENT_ENCRYPTED);
      put(hapax, "k", content);
      assertThat(read(hapax, "b", "k")).isEqualTo(content);
      for (int i = 0; i < 30; i++) {
        int start = random.nextInt(content.length);
        int end = Math.min(content.length, start + 1 + random.nextInt(1 << random.nextInt(23)));
        try (ObjectStream range = hapax.get("b", "k", start, end - start)) {
          assertThat(range.readAllBytes()).isEqualTo(Arrays.copyOfRange(content, start, end));
        }
      }
    }
  }

  @Test
  void badRequestsForKeysAndBadZonesAreRefusedByName(Tenant tenant, Admin admin) {
    tenant.call("POST", "/v1/chunk-keys", "nonsense").expect(400);
    String reader =
        tenant
            .call("POST", "/v1/keys", "{'actions':['read']}")
            .expect(201)
            .json()
            .required("token")
            .stringValue();
    new Client(tenant.server(), reader)
        .call("POST", "/v1/chunk-keys", "")
        .expectProblem(403, "forbidden", "may write");
    admin
        .call("POST", "/v1/admin/zones", "{'name':'z','keysPerSecond':0}")
        .expectProblem(400, "invalid", "keysPerSecond");
    admin
        .call(
            "POST",
            "/v1/admin/zones",
            "{'name':'z','crossTenantClaims':true,'privacy':{'policy':'exact','alwaysWrite':true}}")
        .expectProblem(400, "invalid", "crossTenantClaims");
  }

  private static long enrolments(Admin admin) {
    return admin
        .call("GET", "/actuator/prometheus")
        .text()
        .lines()
        .filter(
            it -> it.startsWith("hapax_enclave_calls_seconds_count") && it.contains("enrol-prover"))
        .mapToLong(it -> (long) Double.parseDouble(it.substring(it.lastIndexOf(' '))))
        .sum();
  }

  /** Everything that the client sends, as a share of the content. It must read back. */
  private static double shareSent(Relay relay, ClientSettings settings, byte[] content) {
    relay.mend();
    try (var hapax = new HapaxClient(settings.with("HAPAX_URL", relay.url()))) {
      hapax.createBucket("b", BucketMode.CLIENT_ENCRYPTED);
      put(hapax, "k", content);
      double share = (double) relay.bytesSent() / content.length;
      assertThat(Arrays.mismatch(read(hapax, "b", "k"), content)).isEqualTo(-1);
      return share;
    }
  }

  private static void put(HapaxClient hapax, String key, byte[] content) {
    hapax.put("b", key, Content.ofBytes(content), PutOptions.NONE);
  }

  private static byte[] tar(int version) {
    return tarOf(version, 600, 30_000);
  }

  /** Every header, and one file in a hundred, differs from one version to the next. */
  private static byte[] tarOf(int version, int files, int maxBytes) {
    var bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(bytes)) {
      for (int i = 0; i < files; i++) {
        byte[] file = random(i % 100 == 0 ? -i - version : i, new Random(i).nextInt(maxBytes));
        var entry = new TarArchiveEntry("tree-" + version + "/file-" + i);
        entry.setSize(file.length);
        entry.setModTime(version * 1000L);
        tar.putArchiveEntry(entry);
        tar.write(file);
        tar.closeArchiveEntry();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
