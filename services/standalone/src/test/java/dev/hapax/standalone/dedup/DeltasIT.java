package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.edited;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/** Each way of uploading finds a parent. Every chunk of the edited versions here has changed. */
@ExtendWith(SharedServer.class)
class DeltasIT {
  private static final byte[] FIRST = random(1, 2 * MIB);
  private static final byte[] SECOND = edited(FIRST, 2);
  private static final long LITTLE = FIRST.length / 10;

  private Admin admin;

  @BeforeEach
  void keep(Admin shared) {
    admin = shared;
  }

  @Tag("contract")
  @Test
  void anOverwrittenKeyAddsLittleAndTheStatsCountWhatWasCopied(Tenant tenant) {
    tenant.put("db", FIRST).expect(201);
    long copied = admin.stat("copiedBytes");

    assertThat(addedBy(() -> tenant.putChunked("db", SECOND))).isLessThan(LITTLE);

    tenant.assertHolds("db", SECOND);
    tenant
        .get("db", "Range", "bytes=70000-99999")
        .expect(206)
        .expectBody(Arrays.copyOfRange(SECOND, 70_000, 100_000));
    assertThat(admin.stat("copiedBytes") - copied).isBetween(FIRST.length - LITTLE, 2L * MIB);
    assertThat(tenant.usage("logicalBytes")).isEqualTo(SECOND.length);
    tenant.delete("db").expect(204);
    assertThat(admin.stat("copiedBytes")).isEqualTo(copied);
  }

  @Test
  void aDatedKeyFindsTheOneBeforeIt(S3 s3) {
    s3.put("2026-12-31/db.sql", FIRST);
    s3.put("2026-12-31/other.sql", random(3, MIB));

    assertThat(addedBy(() -> s3.put("2027-01-01/db.sql", SECOND))).isLessThan(LITTLE);

    s3.assertHolds("2027-01-01/db.sql", SECOND);
  }

  @Test
  void partsInAnyOrderFindTheirPlaces(S3 s3) {
    byte[] first = random(4, 12 * MIB);
    byte[] second = edited(first, 5);
    putInParts(s3, first);
    long copied = admin.stat("copiedBytes");

    assertThat(addedBy(() -> putInParts(s3, second))).isLessThan(first.length / 10);

    s3.assertHolds("image", second);
    assertThat(admin.stat("copiedBytes") - copied).isBetween(11L * MIB, 12L * MIB);
  }

  @Test
  void aCopyAndANewClientKeyLeaveTheCountOfCopiedBytes(Tenant tenant, @TempDir Path home) {
    try (var sdk = new HapaxClient(SdkSettings.keyed(tenant, home))) {
      sdk.createBucket("vault", BucketMode.SEALED);
      sdk.put("vault", "db", Content.ofBytes(FIRST), PutOptions.NONE);
      long before = admin.stat("copiedBytes");
      sdk.put("vault", "db", Content.ofBytes(SECOND), PutOptions.NONE);
      long after = admin.stat("copiedBytes");

      sdk.copy("vault", "db", "vault", "copy", CopyOptions.NONE);
      assertThat(sdk.bucketKeys().rotate("vault", false).failures()).isEmpty();

      assertThat(admin.stat("copiedBytes")).isEqualTo(after).isGreaterThan(before);
      sdk.delete("vault", "db");
      assertThat(admin.stat("copiedBytes")).isEqualTo(before);
      assertThat(SdkSettings.read(sdk, "vault", "copy")).isEqualTo(SECOND);
    }
  }

  @Test
  void theSdkGainsInASealedBucketWithAndWithoutParts(Tenant tenant, @TempDir Path home)
      throws IOException {
    byte[] third = edited(SECOND, 3);
    Path file = Files.write(home.resolve("third"), third);
    try (var sdk = new HapaxClient(SdkSettings.keyed(tenant, home).with("HAPAX_PART_SIZE", "1M"))) {
      sdk.createBucket("vault", BucketMode.SEALED);
      sdk.put("vault", "db", Content.ofBytes(FIRST), PutOptions.NONE);
      long before = admin.settledBytes();

      sdk.put("vault", "db", Content.ofBytes(SECOND), PutOptions.NONE);
      sdk.putFile("vault", "db", file, PutOptions.NONE);

      assertThat(admin.settledBytes() - before).isLessThan(3 * LITTLE);
      assertThat(SdkSettings.read(sdk, "vault", "db")).isEqualTo(third);
    }
  }

  @Test
  void aKeyGetsNoParentThatItMayNotRead(Tenant tenant) {
    tenant.put("night-1", FIRST).expect(201);
    tenant.put("other", FIRST).expect(201);
    S3 writer = S3.limited(tenant, "{'actions':['write','delete']}");
    S3 narrow = S3.limited(tenant, "{'prefixes':['night-2']}");

    assertThat(addedBy(() -> writer.put("other", SECOND))).isGreaterThan(FIRST.length);
    assertThat(addedBy(() -> narrow.put("night-2", edited(FIRST, 3)))).isGreaterThan(FIRST.length);
    assertThat(addedBy(() -> narrow.put("night-2", edited(FIRST, 4)))).isLessThan(LITTLE);
  }

  @Test
  void theHolderOfAPresignedUrlGetsNoParent(S3 s3) {
    s3.put("db", FIRST);

    assertThat(addedBy(() -> s3.putByLink("db", SECOND))).isGreaterThan(FIRST.length);

    s3.assertHolds("db", SECOND);
  }

  @Test
  void anObjectUnderACustomersKeyIsAParentOnlyUnderThatKey(S3 s3) {
    String[] own = S3.customerKey(random(6, 32));
    String[] other = S3.customerKey(random(7, 32));
    byte[] third = edited(SECOND, 3);
    s3.send("PUT", "/files/db", FIRST, own).expect(200);

    assertThat(addedBy(() -> s3.send("PUT", "/files/db", SECOND, own).expect(200)))
        .isLessThan(LITTLE);
    s3.send("GET", "/files/db", "", own).expect(200).expectBody(SECOND);
    assertThat(addedBy(() -> s3.send("PUT", "/files/db", third, other).expect(200)))
        .isGreaterThan(FIRST.length);
    s3.send("GET", "/files/db", "", other).expect(200).expectBody(third);
  }

  @Test
  void aSecondTenantsSeriesCostsOnlyItsOwnDeltas() {
    Admin.Zone zone = admin.newZone();
    Tenant one = admin.newTenant(zone);
    Tenant other = admin.newTenant(zone);
    one.put("v1", FIRST).expect(201);
    long later = addedBy(() -> one.put("v2", SECOND).expect(201));

    assertThat(addedBy(() -> other.put("v1", FIRST)) + addedBy(() -> other.put("v2", SECOND)))
        .isLessThan(2 * later);

    other.assertHolds("v2", SECOND);
  }

  @Test
  void aPolicyThatHidesRepeatsStoresChangedChunksWhole() {
    Tenant tenant = admin.newTenant(admin.newZone("{'policy':'epoch'}"));
    tenant.put("db", FIRST).expect(201);

    assertThat(addedBy(() -> tenant.put("db", SECOND))).isGreaterThan(FIRST.length);

    tenant.assertHolds("db", SECOND);
  }

  private long addedBy(Runnable upload) {
    long before = admin.settledBytes();
    upload.run();
    return admin.settledBytes() - before;
  }

  private static void putInParts(S3 s3, byte[] content) {
    String id = s3.sdk().createMultipartUpload(it -> it.bucket(S3.BUCKET).key("image")).uploadId();
    List<CompletedPart> parts = new ArrayList<>();
    for (int number : List.of(2, 1, 3)) {
      int start = (number - 1) * 5 * MIB;
      byte[] part = Arrays.copyOfRange(content, start, Math.min(content.length, start + 5 * MIB));
      String etag =
          s3.sdk()
              .uploadPart(
                  it -> it.bucket(S3.BUCKET).key("image").uploadId(id).partNumber(number),
                  RequestBody.fromBytes(part))
              .eTag();
      parts.add(
          Math.min(number - 1, parts.size()),
          CompletedPart.builder().partNumber(number).eTag(etag).build());
    }
    s3.sdk()
        .completeMultipartUpload(it ->
            it.bucket(S3.BUCKET)
                .key("image")
                .uploadId(id)
                .multipartUpload(all -> all.parts(parts)));
  }
}
