package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.S3.BUCKET;
import static dev.hapax.standalone.fixture.S3.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SharedServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ExpirationStatus;
import software.amazon.awssdk.services.s3.model.LifecycleRule;
import software.amazon.awssdk.services.s3.model.Tag;

@ExtendWith(SharedServer.class)
class BucketSettingsIT {
  @Test
  void eachSettingReadsBackAndIsDeletedAlone(S3 s3) {
    S3Client sdk = s3.sdk();
    Tag tag = Tag.builder().key("team é").value("a + b").build();
    LifecycleRule rule =
        LifecycleRule.builder()
            .id("<logs & more>")
            .status(ExpirationStatus.ENABLED)
            .filter(it -> it.prefix("logs/"))
            .expiration(it -> it.days(30))
            .build();
    sdk.putBucketTagging(it -> it.bucket(BUCKET).tagging(all -> all.tagSet(tag)));
    sdk.putBucketLifecycleConfiguration(
        it -> it.bucket(BUCKET).lifecycleConfiguration(all -> all.rules(rule)));

    assertThat(sdk.getBucketTagging(it -> it.bucket(BUCKET)).tagSet()).containsExactly(tag);
    sdk.deleteBucketTagging(it -> it.bucket(BUCKET));
    assertFails("NoSuchTagSet", () -> sdk.getBucketTagging(it -> it.bucket(BUCKET)));

    assertThat(sdk.getBucketLifecycleConfiguration(it -> it.bucket(BUCKET)).rules())
        .containsExactly(rule);
    sdk.deleteBucketLifecycle(it -> it.bucket(BUCKET));
    assertFails(
        "NoSuchLifecycleConfiguration",
        () -> sdk.getBucketLifecycleConfiguration(it -> it.bucket(BUCKET)));
  }
}
