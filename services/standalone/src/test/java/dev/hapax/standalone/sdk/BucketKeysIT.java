package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.joined;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.KeyLimits;
import dev.hapax.sdk.KeyRotation;
import dev.hapax.sdk.MountKeys;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.StoredPart;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.Versioning;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** Sharing and rotating the keys of buckets and volumes. */
@ExtendWith(SharedServer.class)
class BucketKeysIT {
  private static final byte[] LARGE = random(1, MIB);
  private static final byte[] TINY = random(2, 100);
  private static final char[] NO_PASSPHRASE = {};

  @TempDir Path home;
  private Tenant tenant;
  private HapaxClient owner;

  @BeforeEach
  void connect(Tenant own) {
    tenant = own;
    owner = new HapaxClient(SdkSettings.keyed(tenant, home.resolve("owner")));
  }

  @AfterEach
  void close() {
    owner.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"SEALED", "CLIENT_ENCRYPTED"})
  void aRotationResealsEveryVersionInPlaceAndStoresNothing(BucketMode mode, Admin admin)
      throws IOException {
    owner.createBucket("b", mode);
    owner.createBucket("source", mode);
    put(owner, "unversioned", TINY);
    owner.bucketSettings().setVersioning("b", Versioning.ENABLED);
    String old = put(owner, "k", LARGE).versionId().orElseThrow();
    put(owner, "k", TINY);
    owner.delete("b", "k");
    MultipartUpload upload = owner.uploads().create("b", "joined", PutOptions.NONE);
    owner
        .uploads()
        .complete(
            upload, List.of(part(upload, 1, LARGE), part(upload, 2, TINY), part(upload, 3, LARGE)));
    owner.put("source", "k", Content.ofBytes(LARGE), PutOptions.NONE.withContentType("a/b"));
    owner.copy("source", "k", "b", "copied", CopyOptions.NONE);
    List<VersionInfo> before = owner.versions().listAll("b", "").toList();
    long written = admin.metric("hapax_upload_bytes_total");

    assertThat(owner.bucketKeys().rotate("b", false).resealed()).isEqualTo(5);

    assertThat(admin.metric("hapax_upload_bytes_total")).isEqualTo(written);
    assertThat(owner.versions().listAll("b", "")).isEqualTo(before);
    assertThat(bucket().required("olderKeys")).isEmpty();
    assertThat(owner.bucketKeys().reseal("b").resealed()).isZero();
    admin.collect();
    try (HapaxClient newcomer =
            colleague("newcomer", owner.bucketKeys().share("b", NO_PASSPHRASE));
        ObjectStream version = newcomer.versions().get("b", "k", old)) {
      assertThat(version.readAllBytes()).isEqualTo(LARGE);
      assertThat(read(newcomer, "b", "unversioned")).isEqualTo(TINY);
      assertThat(read(newcomer, "b", "joined")).isEqualTo(joined(LARGE, TINY, LARGE));
      assertThat(read(newcomer, "b", "copied")).isEqualTo(LARGE);
      assertThat(newcomer.head("b", "copied").contentType()).isEqualTo("a/b");
      assertFails("forbidden", "does not have", () -> read(newcomer, "source", "k"));
    }
  }

  @Test
  void theEnclaveRefusesALeaverEvenIfTheHostLetsThemTry() throws IOException {
    owner.createBucket("b");
    put(owner, "k", TINY);
    String share = owner.bucketKeys().share("b", NO_PASSPHRASE);
    try (var host = new LyingHost(tenant.server());
        HapaxClient leaver = colleague(settings("leaver").with("HAPAX_URL", host.url()), share)) {
      host.change(SessionMessage.Builder::clearKeys);
      assertThat(read(leaver, "b", "k")).isEqualTo(TINY);

      owner.bucketKeys().rotate("b", false);
      put(owner, "later", TINY);

      assertFails("damaged", "header fails its check", () -> read(leaver, "b", "k"));
      assertFails("damaged", "header fails its check", () -> read(leaver, "b", "later"));
      assertFails("key-rotated", "another key", () -> put(leaver, "planted", TINY));
    }
  }

  @Test
  void aClientThatIsRunningFollowsARotationAndNoOldPartIsJoined() {
    owner.createBucket("b");
    try (var running = new HapaxClient(settings("owner").with("HAPAX_RETRIES", "1"))) {
      put(running, "k", TINY);
      MultipartUpload upload = owner.uploads().create("b", "joined", PutOptions.NONE);
      StoredPart part = part(upload, 1, TINY);

      owner.bucketKeys().rotate("b", false);
      assertThat(read(running, "b", "k")).isEqualTo(TINY);
      owner.bucketKeys().rotate("b", false);
      put(running, "later", LARGE);

      assertThat(read(owner, "b", "later")).isEqualTo(LARGE);
      assertFails(
          "no-such-upload", "upload", () -> owner.uploads().complete(upload, List.of(part)));
    }
  }

  @Test
  void aHostThatGoesBackToTheLeaversKeyGetsNothingWritten() {
    owner.createBucket("b");
    JsonNode first = bucket();
    owner.bucketKeys().rotate("b", false);

    tenant.call("DELETE", "/v1/buckets/b").expect(204);
    tenant
        .call(
            "PUT",
            "/v1/buckets/b",
            "{'mode':'sealed','keyId':%s,'keySalt':%s}"
                .formatted(first.get("keyId"), first.get("keySalt")))
        .expect(201);

    try (var later = new HapaxClient(settings("owner"))) {
      assertFails("untrusted", "older key", () -> put(later, "k", TINY));
      assertFails("untrusted", "older key", () -> later.createBucket("b"));
      later.bucketKeys().accept("b", BucketMode.SEALED, false);
      put(later, "k", TINY);
    }
  }

  @Test
  void aRunningClientStopsUsingTheLeaversKeyThoughTheHostSaysNothing() throws IOException {
    owner.createBucket("b");
    try (var host = new LyingHost(tenant.server());
        var running = new HapaxClient(settings("owner").with("HAPAX_URL", host.url()))) {
      host.change(SessionMessage.Builder::clearKeys);
      put(running, "k", TINY);
      owner.bucketKeys().rotate("b", false);

      put(running, "later", TINY);
      assertThat(read(running, "b", "k")).isEqualTo(TINY);
    }
  }

  @Test
  void theOwnerTakesBackABucketThatWasGivenAKeyThatNobodyHas() {
    owner.createBucket("b");
    put(owner, "k", TINY);
    tenant
        .call(
            "POST",
            "/v1/buckets/b/keys",
            "{'keyId':'%s','keySalt':'%1$s','replaces':%s}"
                .formatted("ff".repeat(16), bucket().get("keyId")))
        .expect(204);

    assertFails("forbidden", "rotated", () -> owner.bucketKeys().rotate("b", false));
    assertThat(owner.bucketKeys().rotate("b", true).resealed()).isEqualTo(1);
    assertThat(read(owner, "b", "k")).isEqualTo(TINY);
  }

  @Test
  void rotatingABucketThatNamedNoKeyLosesNoOtherWritersObjects() {
    tenant.call("PUT", "/v1/buckets/b", "{'mode':'sealed'}").expect(201);
    try (var other = new HapaxClient(SdkSettings.withKey(settings("other")))) {
      assertFails("untrusted", "bucket accept", () -> put(other, "theirs", TINY));
      other.createBucket("b");
      put(other, "theirs", TINY);
    }
    owner.createBucket("b");
    put(owner, "ours", TINY);

    KeyRotation done = owner.bucketKeys().rotate("b", false);

    assertThat(List.of(done.resealed(), done.failed())).containsExactly(1L, 1L);
    try (var other = new HapaxClient(settings("other"))) {
      assertThat(read(other, "b", "theirs")).isEqualTo(TINY);
    }
  }

  @Test
  void aLimitedKeyGetsNoMountKey() {
    var limits = new KeyLimits(List.of("b"), List.of(), List.of("read", "write"), Optional.empty());
    String token = owner.accessKeys().create("", limits).token();

    assertThat(new MountKeys(settings("owner")).ofTenant()).hasSize(32);
    assertFails(
        "forbidden",
        "without limits",
        () -> new MountKeys(settings("owner").with("HAPAX_TOKEN", token)).ofTenant());
  }

  @Test
  void aDeletedBucketsKeyIsNotTakenUpAgainEvenIfANewTokenDeletedIt() {
    owner.createBucket("b");
    JsonNode first = bucket();
    String token = owner.accessKeys().create("", KeyLimits.NONE).token();
    try (var renewed = new HapaxClient(settings("owner").with("HAPAX_TOKEN", token))) {
      renewed.deleteBucket("b");
    }
    tenant
        .call(
            "PUT",
            "/v1/buckets/b",
            "{'mode':'sealed','keyId':%s,'keySalt':%s}"
                .formatted(first.get("keyId"), first.get("keySalt")))
        .expect(201);

    assertFails("untrusted", "older key", () -> owner.createBucket("b"));
  }

  @Test
  void aRunningClientSendsNoPlaintextOnceAnotherHasMadeTheBucketSealed() {
    owner.createBucket("b", BucketMode.GATEWAY);
    try (var running = new HapaxClient(settings("owner"))) {
      put(running, "k", TINY);
      owner.delete("b", "k");
      owner.deleteBucket("b");
      owner.createBucket("b");

      put(running, "k", TINY);
    }
    assertThat(read(owner, "b", "k")).isEqualTo(TINY);
  }

  @Test
  void aKeyThatOnlyWritesCannotPassOffAVolumesRotationAsAClone() throws IOException {
    owner.volumes().create("v", 64 * MIB);
    var limits = new KeyLimits(List.of(), List.of(), List.of("read", "write"), Optional.empty());
    ClientSettings settings =
        SdkSettings.withKey(settings("thief"))
            .with("HAPAX_TOKEN", owner.accessKeys().create("", limits).token());
    try (var host = new LyingHost(tenant.server());
        HapaxClient thief =
            colleague(
                settings.with("HAPAX_URL", host.url()),
                owner.volumes().share("v", NO_PASSPHRASE))) {
      host.change(it -> {
        if (it.hasWriteVolume()) {
          it.getWriteVolumeBuilder().setIsNew(true).setSource("v");
        }
      });

      assertFails("forbidden", "manage", () -> thief.volumes().rotateKey("v", true));
    }
  }

  @Test
  void aBucketThatIsMadeAgainHasAnotherKey() {
    owner.createBucket("b");
    String share = owner.bucketKeys().share("b", NO_PASSPHRASE);
    owner.deleteBucket("b");
    owner.createBucket("b");
    put(owner, "k", TINY);

    try (HapaxClient former = colleague("former", share)) {
      assertFails("forbidden", "does not have", () -> read(former, "b", "k"));
    }
  }

  @Test
  void nobodyCanRotateALockedVersionAwayFromItsOwner() {
    owner.createBucketWithObjectLock("b");
    put(owner, "free", TINY);
    String held = put(owner, "held", TINY).versionId().orElseThrow();
    owner.versions().setLegalHold("b", "held", held, true);

    try (HapaxClient thief =
        colleague(
            SdkSettings.withKey(settings("thief")), owner.bucketKeys().share("b", NO_PASSPHRASE))) {
      assertFails("conflict", "locked out", () -> thief.bucketKeys().rotate("b", false));
      KeyRotation done = thief.bucketKeys().rotate("b", true);
      assertThat(List.of(done.resealed(), done.locked())).containsExactly(1L, 1L);

      try (var again = new HapaxClient(settings("owner"))) {
        assertThat(read(again, "b", "held")).isEqualTo(TINY);
        assertFails("forbidden", "does not have", () -> read(again, "b", "free"));
        assertFails("forbidden", "rotated", () -> put(again, "new", TINY));
      }

      owner.versions().setLegalHold("b", "held", held, false);
      assertThat(thief.bucketKeys().reseal("b").resealed()).isEqualTo(1);
      assertThat(bucket().required("olderKeys")).isEmpty();
    }
  }

  @Test
  void aRotationNeedsEveryAction() {
    owner.createBucket("b");
    var limits =
        new KeyLimits(
            List.of("b"), List.of(), List.of("read", "write", "manage"), Optional.empty());
    String token = owner.accessKeys().create("", limits).token();

    try (var limited = new HapaxClient(settings("owner").with("HAPAX_TOKEN", token))) {
      assertFails("forbidden", "delete", () -> limited.bucketKeys().rotate("b", false));
    }
  }

  @Test
  void aSharedVolumeOpensAloneAndOnlyUntilItsKeyIsRotated() {
    owner.volumes().create("v", 64 * MIB);
    write(owner, "v", 0);
    owner.volumes().snapshot("v", "v@first");

    try (HapaxClient colleague =
        colleague("colleague", owner.volumes().share("v", NO_PASSPHRASE))) {
      write(colleague, "v", 32 * MIB);
      assertFails("forbidden", "does not have", () -> open(colleague, "v@first"));

      owner.volumes().rotateKey("v", false);
      owner.volumes().rotateKey("v@first", false);

      assertFails("forbidden", "does not have", () -> open(colleague, "v"));
    }
    write(owner, "v", 8 * MIB);
    try (var fresh = new HapaxClient(settings("owner"))) {
      for (int position : List.of(0, 8 * MIB, 32 * MIB)) {
        assertHoldsLarge(fresh, "v", position);
      }
      assertHoldsLarge(fresh, "v@first", 0);
    }
  }

  private ClientSettings settings(String machine) {
    return SdkSettings.of(tenant, home.resolve(machine));
  }

  private HapaxClient colleague(String machine, String share) {
    return colleague(settings(machine), share);
  }

  private static HapaxClient colleague(ClientSettings settings, String share) {
    new ClientKeys(settings).importFrom(share.getBytes(UTF_8));
    return new HapaxClient(settings);
  }

  private JsonNode bucket() {
    return tenant.call("GET", "/v1/buckets/b").expect(200).json();
  }

  private StoredPart part(MultipartUpload upload, int number, byte[] content) {
    return owner.uploads().putPart(upload, number, Content.ofBytes(content));
  }

  private static ObjectInfo put(HapaxClient client, String key, byte[] content) {
    return client.put("b", key, Content.ofBytes(content), PutOptions.NONE);
  }

  private static Disk open(HapaxClient client, String volume) {
    return client.volumes().open(volume, 8 * MIB, Duration.ofMinutes(1));
  }

  private static void write(HapaxClient client, String volume, long position) {
    try (Disk disk = open(client, volume)) {
      disk.write(position, ByteBuffer.wrap(LARGE));
    }
  }

  private static void assertHoldsLarge(HapaxClient client, String volume, long position) {
    ByteBuffer found = ByteBuffer.allocate(LARGE.length);
    try (Disk disk = open(client, volume)) {
      disk.read(position, found);
    }
    assertThat(found.array()).isEqualTo(LARGE);
  }
}
