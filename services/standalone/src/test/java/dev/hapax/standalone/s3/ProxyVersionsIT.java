package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.S3.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.DefaultRetention;
import software.amazon.awssdk.services.s3.model.DeleteObjectResponse;
import software.amazon.awssdk.services.s3.model.GetBucketLifecycleConfigurationResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.LifecycleRule;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ObjectLockMode;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.Tag;

/** The AWS SDK at one {@code hapax proxy}, which all tests share with a bucket each. */
@ExtendWith(SharedServer.class)
class ProxyVersionsIT {
  @TempDir static Path home;

  private static Tenant tenant;
  private static Cli.Service proxy;
  private static S3Client s3;

  @BeforeAll
  static void startProxy(Tenant owner) throws IOException {
    tenant = owner;
    proxy = new Cli(home, tenant.server(), tenant.token()).withKey().serve("proxy --port 0");
    List<String> values =
        Files.readAllLines(home.resolve("config/hapax/default/proxy.env")).stream()
            .map(it -> it.split("=", 2)[1])
            .toList();
    s3 =
        S3Client.builder()
            .endpointOverride(URI.create(values.get(0)))
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(values.get(1), values.get(2))))
            .overrideConfiguration(it -> it.defaultProfileFile(ProfileFile.aggregator().build()))
            .build();
  }

  @AfterAll
  static void stopProxy() {
    proxy.close();
    s3.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"SEALED", "CLIENT_ENCRYPTED"})
  void lockedContentComesBackAfterAnOverwriteAndADelete(BucketMode mode) {
    String bucket = mode.toString();
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, home.resolve("config")))) {
      hapax.createBucket(bucket, mode);
    }
    setVersioning(bucket, BucketVersioningStatus.ENABLED);
    DefaultRetention retention = DefaultRetention.builder().mode("COMPLIANCE").days(1).build();
    s3.putObjectLockConfiguration(it ->
        it.bucket(bucket)
            .objectLockConfiguration(lock ->
                lock.objectLockEnabled("Enabled").rule(rule -> rule.defaultRetention(retention))));
    String old = put(bucket, "precious");
    String newer = put(bucket, "ransom");
    DeleteObjectResponse marker = s3.deleteObject(it -> it.bucket(bucket).key("key"));

    ListObjectVersionsResponse listed = s3.listObjectVersions(it -> it.bucket(bucket));
    assertThat(marker.deleteMarker()).isTrue();
    assertThat(listed.deleteMarkers())
        .map(it -> it.versionId() + " " + it.isLatest())
        .containsExactly(marker.versionId() + " true");
    assertThat(listed.versions()).map(ObjectVersion::versionId).containsExactly(newer, old);
    HeadObjectResponse head = s3.headObject(it -> it.bucket(bucket).key("key").versionId(old));
    assertThat(head.versionId()).isEqualTo(old);
    assertThat(head.eTag()).isEqualTo(listed.versions().getLast().eTag());
    assertThat(head.objectLockMode()).isEqualTo(ObjectLockMode.COMPLIANCE);
    assertThat(
            s3.getObjectAsBytes(it -> it.bucket(bucket).key("key").versionId(old).range("bytes=3-"))
                .asUtf8String())
        .isEqualTo("cious");
    assertFails("NoSuchKey", () -> read(bucket, null));
    assertFails("MethodNotAllowed", () -> read(bucket, marker.versionId()));
    assertFails(
        "AccessDenied",
        () ->
            s3.deleteObject(
                it -> it.bucket(bucket).key("key").versionId(old).bypassGovernanceRetention(true)));

    s3.deleteObject(it -> it.bucket(bucket).key("key").versionId(marker.versionId()));
    assertThat(read(bucket, null)).isEqualTo("ransom");
    String restored =
        s3.copyObject(it ->
                it.sourceBucket(bucket)
                    .sourceKey("key")
                    .sourceVersionId(old)
                    .destinationBucket(bucket)
                    .destinationKey("key"))
            .versionId();
    assertThat(s3.headObject(it -> it.bucket(bucket).key("key")).versionId()).isEqualTo(restored);
    assertThat(read(bucket, null)).isEqualTo("precious");
    assertThat(
            s3.getObjectLockConfiguration(it -> it.bucket(bucket))
                .objectLockConfiguration()
                .rule()
                .defaultRetention())
        .isEqualTo(retention);
  }

  @Test
  void theNullVersionIsListedInPagesReadAndDeleted() {
    String bucket = "nulls";
    s3.createBucket(it -> it.bucket(bucket));
    assertThat(put(bucket, "before")).isNull();
    setVersioning(bucket, BucketVersioningStatus.ENABLED);
    String upload = s3.createMultipartUpload(it -> it.bucket(bucket).key("key")).uploadId();
    String etag =
        s3.uploadPart(
                it -> it.bucket(bucket).key("key").uploadId(upload).partNumber(1),
                RequestBody.fromString("joined"))
            .eTag();
    CompletedPart part = CompletedPart.builder().partNumber(1).eTag(etag).build();
    String joined =
        s3.completeMultipartUpload(it ->
                it.bucket(bucket)
                    .key("key")
                    .uploadId(upload)
                    .multipartUpload(all -> all.parts(part)))
            .versionId();

    assertThat(s3.listObjectVersionsPaginator(it -> it.bucket(bucket).maxKeys(1)))
        .map(page -> page.versions().stream().map(ObjectVersion::versionId).toList())
        .containsExactly(List.of(joined), List.of("null"));
    assertThat(read(bucket, "null")).isEqualTo("before");

    setVersioning(bucket, BucketVersioningStatus.SUSPENDED);
    assertThat(s3.getBucketVersioning(it -> it.bucket(bucket)).status())
        .isEqualTo(BucketVersioningStatus.SUSPENDED);
    assertThat(s3.deleteObject(it -> it.bucket(bucket).key("key")).versionId()).isEqualTo("null");
    for (String version : List.of("null", joined, joined)) {
      s3.deleteObject(it -> it.bucket(bucket).key("key").versionId(version));
    }
    assertFails("NoSuchVersion", () -> read(bucket, joined));
    s3.deleteBucket(it -> it.bucket(bucket));
  }

  @Test
  void aVersionIsRetainedAndHeld() {
    String bucket = "held";
    Instant until = Instant.parse("2999-01-01T00:00:00Z");
    s3.createBucket(it -> it.bucket(bucket).objectLockEnabledForBucket(true));
    String version = put(bucket, "content");

    s3.putObjectRetention(it ->
        it.bucket(bucket).key("key").retention(to -> to.mode("GOVERNANCE").retainUntilDate(until)));
    s3.putObjectLegalHold(it -> it.bucket(bucket).key("key").legalHold(to -> to.status("ON")));

    assertThat(
            s3.getObjectRetention(it -> it.bucket(bucket).key("key")).retention().retainUntilDate())
        .isEqualTo(until);
    assertFails("AccessDenied", () -> delete(bucket, version, true));
    s3.putObjectLegalHold(it -> it.bucket(bucket).key("key").legalHold(to -> to.status("OFF")));
    assertFails("AccessDenied", () -> delete(bucket, version, false));
    delete(bucket, version, true);
    assertThat(s3.listObjectVersions(it -> it.bucket(bucket)).versions()).isEmpty();
  }

  @Test
  void lifecycleRulesComeBackAsTheyWerePut() {
    String bucket = "ruled";
    s3.createBucket(it -> it.bucket(bucket));
    Tag tag = Tag.builder().key("b").value("é").build();
    List<LifecycleRule> rules =
        List.of(
            LifecycleRule.builder()
                .id("all")
                .status("Enabled")
                .filter(it -> it.prefix(""))
                .expiration(it -> it.expiredObjectDeleteMarker(false))
                .noncurrentVersionExpiration(it -> it.noncurrentDays(7).newerNoncurrentVersions(2))
                .abortIncompleteMultipartUpload(it -> it.daysAfterInitiation(3))
                .build(),
            LifecycleRule.builder()
                .id("some")
                .status("Disabled")
                .filter(it ->
                    it.and(and ->
                        and.tags(tag, tag.toBuilder().key("a").build())
                            .objectSizeGreaterThan(0L)
                            .objectSizeLessThan(9L)))
                .expiration(it -> it.date(Instant.parse("2999-01-01T00:00:00Z")))
                .build());

    s3.putBucketLifecycleConfiguration(it ->
        it.bucket(bucket)
            .transitionDefaultMinimumObjectSize("varies_by_storage_class")
            .lifecycleConfiguration(all -> all.rules(rules)));

    GetBucketLifecycleConfigurationResponse got =
        s3.getBucketLifecycleConfiguration(it -> it.bucket(bucket));
    assertThat(got.rules()).isEqualTo(rules);
    assertThat(got.transitionDefaultMinimumObjectSizeAsString())
        .isEqualTo("varies_by_storage_class");
    s3.deleteBucketLifecycle(it -> it.bucket(bucket));
    assertFails(
        "NoSuchLifecycleConfiguration",
        () -> s3.getBucketLifecycleConfiguration(it -> it.bucket(bucket)));
    assertFails("NotImplemented", () -> s3.getBucketTagging(it -> it.bucket(bucket)));
  }

  @Test
  void gatewayBucketsStayOutOfReach() {
    tenant.put("key", "plain").expect(201);

    assertFails("NoSuchBucket", () -> s3.listObjectVersions(it -> it.bucket("files")));
    assertFails("NoSuchBucket", () -> s3.getBucketVersioning(it -> it.bucket("files")));
    assertFails("NoSuchBucket", () -> setVersioning("files", BucketVersioningStatus.ENABLED));
    assertFails("NoSuchBucket", () -> delete("files", "null", false));
    assertFails("AccessDenied", () -> read("files", "null"));
    tenant.assertHolds("key", "plain");
  }

  private static void setVersioning(String bucket, BucketVersioningStatus status) {
    s3.putBucketVersioning(
        it -> it.bucket(bucket).versioningConfiguration(to -> to.status(status)));
  }

  private static String put(String bucket, String text) {
    return s3.putObject(it -> it.bucket(bucket).key("key"), RequestBody.fromString(text))
        .versionId();
  }

  private static String read(String bucket, String version) {
    return s3.getObjectAsBytes(it -> it.bucket(bucket).key("key").versionId(version))
        .asUtf8String();
  }

  private static void delete(String bucket, String version, boolean bypass) {
    s3.deleteObject(
        it -> it.bucket(bucket).key("key").versionId(version).bypassGovernanceRetention(bypass));
  }
}
