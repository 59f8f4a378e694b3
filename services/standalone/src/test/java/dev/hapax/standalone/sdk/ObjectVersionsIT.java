package dev.hapax.standalone.sdk;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.BucketProtection;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.DefaultRetention;
import dev.hapax.sdk.Deletion;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.RetentionMode;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.Versioning;
import dev.hapax.sdk.Versions;
import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(SharedServer.class)
class ObjectVersionsIT {
  private static final String BUCKET = "vault";

  @TempDir Path config;

  private Tenant tenant;
  private ClientSettings settings;
  private HapaxClient hapax;
  private Versions versions;

  @BeforeEach
  void connect(Tenant owner) {
    tenant = owner;
    settings = SdkSettings.keyed(tenant, config);
    hapax = new HapaxClient(settings);
    versions = hapax.versions();
  }

  @AfterEach
  void disconnect() {
    hapax.close();
  }

  @ParameterizedTest
  @EnumSource
  void lockedContentComesBackAfterAnOverwriteAndADelete(BucketMode mode) throws IOException {
    var retention = Optional.of(DefaultRetention.ofDays(RetentionMode.COMPLIANCE, 1));
    hapax.createBucketWithObjectLock(BUCKET, mode);
    hapax.bucketSettings().setObjectLock(BUCKET, retention);
    byte[] precious = random(1, MIB);
    ObjectInfo first =
        hapax.put(
            BUCKET, "key", Content.ofBytes(precious), PutOptions.NONE.withMetadata("owner", "ada"));
    String old = first.versionId().orElseThrow();
    String ransom = put("key", "ransom");
    Deletion deletion = versions.deleteCurrent(BUCKET, "key");

    assertThat(hapax.bucketSettings().protection(BUCKET))
        .isEqualTo(new BucketProtection(Versioning.ENABLED, true, retention));
    assertThat(deletion.deleteMarker()).isTrue();
    assertThat(versions.listAll(BUCKET, ""))
        .map(VersionInfo::versionId)
        .containsExactly(deletion.versionId().orElseThrow(), ransom, old);
    VersionInfo listed = versions.describe(BUCKET, "key", old);
    assertThat(listed).isEqualTo(versions.history(BUCKET, "key").toList().getLast());
    assertThat(listed.etag()).contains(first.etag());
    assertThat(listed.retention().orElseThrow().mode()).isEqualTo(RetentionMode.COMPLIANCE);
    assertFails("no-such-object", "", () -> hapax.head(BUCKET, "key"));
    assertFails(
        "no-such-version",
        "delete marker",
        () -> versions.head(BUCKET, "key", deletion.versionId().orElseThrow()));
    assertFails("locked", "compliance", () -> versions.delete(BUCKET, "key", old, true));
    assertThat(bytesOf(versions.get(BUCKET, "key", old))).isEqualTo(precious);
    assertThat(bytesOf(versions.get(BUCKET, "key", old, 300_000, 9)))
        .isEqualTo(Arrays.copyOfRange(precious, 300_000, 300_009));
    assertThat(bytesOf(versions.get(BUCKET, "key", old, 2 * MIB, 9))).isEmpty();

    assertThat(versions.undelete(BUCKET, "key").versionId()).isEqualTo(ransom);
    ObjectInfo restored = versions.restore(BUCKET, "key", old);

    ObjectInfo current = hapax.head(BUCKET, "key");
    assertThat(current.versionId()).isPresent().isEqualTo(restored.versionId());
    assertThat(current.metadata()).isEqualTo(Map.of("owner", "ada"));
    assertThat(SdkSettings.read(hapax, BUCKET, "key")).isEqualTo(precious);
    assertThat(versions.history(BUCKET, "key")).hasSize(3);
  }

  @ParameterizedTest
  @EnumSource
  void theNullVersionIsReadAndCopied(BucketMode mode) throws IOException {
    hapax.createBucket(BUCKET, mode);
    ObjectInfo before = hapax.put(BUCKET, "key", text("before"), PutOptions.NONE);
    hapax.bucketSettings().setVersioning(BUCKET, Versioning.ENABLED);
    String exact = hapax.head(BUCKET, "key").versionId().orElseThrow();
    MultipartUpload upload = hapax.uploads().create(BUCKET, "key", PutOptions.NONE);
    ObjectInfo joined =
        hapax
            .uploads()
            .complete(upload, List.of(hapax.uploads().putPart(upload, 1, text("joined"))));

    assertThat(before.versionId()).isEmpty();
    assertThat(versions.history(BUCKET, "key"))
        .map(it -> it.versionId() + " " + it.nullVersion())
        .containsExactly(joined.versionId().orElseThrow() + " false", exact + " true");
    for (String id : List.of("null", exact)) {
      assertThat(bytesOf(versions.get(BUCKET, "key", id))).asString(UTF_8).isEqualTo("before");
      assertFails(
          "precondition-failed",
          "",
          () ->
              versions.copy(
                  BUCKET,
                  "key",
                  id,
                  BUCKET,
                  "copy",
                  CopyOptions.NONE.ifSourceMatch(joined.etag())));
      versions.copy(BUCKET, "key", id, BUCKET, "copy", CopyOptions.NONE);
      assertThat(SdkSettings.read(hapax, BUCKET, "copy")).asString(UTF_8).isEqualTo("before");
    }
    assertFails("invalid", "not a version id", () -> versions.get(BUCKET, "key", ""));
    assertFails("invalid", "not a version id", () -> versions.delete(BUCKET, "key", ""));
    assertFails("no-such-version", "", () -> versions.get(BUCKET, "copy", exact));
  }

  @Test
  void restoringAndUndeletingDestroyNoContent() {
    versioned(BucketMode.GATEWAY);
    String old = put("key", "old");
    put("key2", "another key");
    assertFails("conflict", "not deleted", () -> versions.undelete(BUCKET, "key"));
    S3 s3 = S3.of(tenant);
    for (String key : List.of("key", "key", "ke")) {
      s3.send("DELETE", "/vault/" + key, "").expect(204);
    }

    assertFails("no-such-version", "only delete markers", () -> versions.undelete(BUCKET, "ke"));
    assertThat(versions.undelete(BUCKET, "key").versionId()).isEqualTo(old);

    hapax.bucketSettings().setVersioning(BUCKET, Versioning.SUSPENDED);
    hapax.put(BUCKET, "key", text("the only copy"), PutOptions.NONE);
    assertFails("conflict", "suspended", () -> versions.restore(BUCKET, "key", old));
    assertThat(SdkSettings.read(hapax, BUCKET, "key")).asString(UTF_8).isEqualTo("the only copy");
  }

  /** Every mode resumes by the same code, but a cut session can take minutes to be noticed. */
  @Test
  void aBrokenDownloadGoesOnWithItsOwnVersion() throws IOException {
    versioned(BucketMode.GATEWAY);
    byte[] content = random(2, 6 * MIB);
    String old =
        hapax
            .put(BUCKET, "key", Content.ofBytes(content), PutOptions.NONE)
            .versionId()
            .orElseThrow();
    try (var relay = new Relay(tenant.server());
        var remote =
            new HapaxClient(settings.with("HAPAX_URL", relay.url()).with("HAPAX_RETRIES", "3"))) {
      remote.head(BUCKET, "key");
      for (boolean named : List.of(false, true)) {
        // The relay passes at most 64 KiB at a time, so this comes before the end.
        var pieces = new AtomicInteger();
        relay.loseAnswerWhen(() -> pieces.incrementAndGet() == 80);
        ObjectStream stream =
            named ? remote.versions().get(BUCKET, "key", old) : remote.get(BUCKET, "key");
        put("key", "newer");

        assertThat(Arrays.mismatch(bytesOf(stream), content)).isEqualTo(-1);
        assertThat(pieces).hasValueGreaterThan(80);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SEALED", "CLIENT_ENCRYPTED"})
  void aHostCannotPutAnythingInAVersionsPlace(BucketMode mode) throws IOException {
    versioned(mode);
    String wanted = put("key", "wanted");
    VersionId newer = VersionIds.parse(put("key", "newer")).orElseThrow();
    VersionId foreign = VersionIds.parse(put("other", "foreign")).orElseThrow();
    try (var host = new LyingHost(tenant.server());
        var deceived = new HapaxClient(settings.with("HAPAX_URL", host.url()))) {
      Versions through = deceived.versions();
      assertThat(bytesOf(through.get(BUCKET, "key", wanted))).asString(UTF_8).isEqualTo("wanted");

      host.change(it -> {
        if (it.hasGet()) {
          it.getGetBuilder().setVersion(newer);
        }
      });
      assertFails("untrusted", "another version", () -> through.get(BUCKET, "key", wanted));

      host.change(it -> {
        if (it.hasGet()) {
          it.getGetBuilder().setKey("other").setVersion(foreign);
        }
      });
      assertFails("forbidden", "another object", () -> through.get(BUCKET, "key", "null"));

      host.change(it -> {
        if (it.hasCopy()) {
          it.getCopyBuilder().setSourceVersion(newer).clearSourceConditions();
        }
      });
      assertFails("forbidden", "another source", () -> through.restore(BUCKET, "key", wanted));
    }
    assertThat(versions.history(BUCKET, "key")).hasSize(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"GATEWAY", "SEALED"})
  void aLimitedKeyReachesNoOtherVersion(BucketMode mode) {
    versioned(mode);
    String secret = put("secret", "secret");
    String own = put("own/key", "own");
    Tenant limited = S3.limited(tenant, "{'prefixes':['own/'],'actions':['read','write']}").rest();
    try (var job = new HapaxClient(SdkSettings.keyed(limited, config))) {
      Versions theirs = job.versions();

      assertFails("forbidden", "prefixes", () -> theirs.listAll(BUCKET, ""));
      assertFails("forbidden", "prefixes", () -> theirs.describe(BUCKET, "secret", secret));
      assertFails("forbidden", "prefixes", () -> theirs.get(BUCKET, "secret", secret));
      assertFails(
          "forbidden",
          "prefixes",
          () -> theirs.copy(BUCKET, "secret", secret, BUCKET, "own/copy", CopyOptions.NONE));
      assertFails("no-such-version", "", () -> theirs.get(BUCKET, "own/key", secret));
      assertFails("forbidden", "may not delete", () -> theirs.delete(BUCKET, "own/key", own));
      assertThat(theirs.restore(BUCKET, "own/key", own).size()).isEqualTo(3);
    }
  }

  private void versioned(BucketMode mode) {
    hapax.createBucket(BUCKET, mode);
    hapax.bucketSettings().setVersioning(BUCKET, Versioning.ENABLED);
  }

  private String put(String key, String text) {
    return hapax.put(BUCKET, key, text(text), PutOptions.NONE).versionId().orElseThrow();
  }

  private static Content text(String text) {
    return Content.ofBytes(text.getBytes(UTF_8));
  }

  private static byte[] bytesOf(ObjectStream stream) throws IOException {
    try (stream) {
      return stream.readAllBytes();
    }
  }
}
