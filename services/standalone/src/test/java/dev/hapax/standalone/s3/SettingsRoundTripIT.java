package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.S3.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SharedServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tools such as OpenTofu wait until a setting reads back exactly as they put it. */
@ExtendWith(SharedServer.class)
class SettingsRoundTripIT {
  private static final String TAG_B = "<Tag><Key>b</Key><Value>1</Value></Tag>";
  private static final String TAG_A = "<Tag><Key>a</Key><Value></Value></Tag>";

  @Test
  void theDefaultEncryptionKeepsItsBucketKey(S3 s3) {
    for (String bucketKey :
        List.of(
            "<BucketKeyEnabled>true</BucketKeyEnabled>",
            "<BucketKeyEnabled>false</BucketKeyEnabled>",
            "")) {
      assertComesBack(
          s3,
          "encryption",
          "ServerSideEncryptionConfiguration",
          "<Rule><ApplyServerSideEncryptionByDefault><SSEAlgorithm>AES256</SSEAlgorithm></ApplyServerSideEncryptionByDefault>"
              + bucketKey
              + "</Rule>");
    }
  }

  @Test
  void versioningKeepsADisabledMfaDelete(S3 s3) {
    assertComesBack(s3, "versioning", "VersioningConfiguration", "<Status>Enabled</Status>");
    assertComesBack(
        s3,
        "versioning",
        "VersioningConfiguration",
        "<Status>Suspended</Status><MfaDelete>Disabled</MfaDelete>");
  }

  @Test
  void aBucketsTagsKeepTheirOrder(S3 s3) {
    assertComesBack(s3, "tagging", "Tagging", "<TagSet>" + TAG_B + TAG_A + "</TagSet>");
  }

  @Test
  void aBucketKeepsItsRegion(S3 s3) {
    String region = "<LocationConstraint>eu-west-1</LocationConstraint>";
    s3.send("PUT", "/placed", document("CreateBucketConfiguration", region)).expect(200);

    assertThat(contentOf(s3.send("GET", "/placed?location", ""))).isEqualTo("eu-west-1");
    assertThat(s3.send("HEAD", "/placed", "").header("x-amz-bucket-region")).isEqualTo("eu-west-1");
    assertThat(contentOf(s3.send("GET", "/files?location", ""))).isEmpty();
    assertThat(s3.send("HEAD", "/files", "").header("x-amz-bucket-region")).isEqualTo("us-east-1");
    assertError(
        s3.send(
            "PUT", "/other", document("CreateBucketConfiguration", region.replace("-1", "\n1"))),
        400,
        "InvalidLocationConstraint");
  }

  private static void assertComesBack(S3 s3, String setting, String root, String content) {
    s3.send("PUT", "/files?" + setting, document(root, content)).expect(200);
    assertThat(contentOf(s3.send("GET", "/files?" + setting, ""))).isEqualTo(content);
  }

  private static String document(String root, String content) {
    return "<" + root + ">" + content + "</" + root + ">";
  }

  private static String contentOf(Reply reply) {
    return reply.expect(200).text().replaceFirst("(?s).*?xmlns=\"[^\"]*\">(.*)</\\w+>", "$1");
  }
}
