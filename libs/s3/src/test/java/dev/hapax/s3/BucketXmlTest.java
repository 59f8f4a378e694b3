package dev.hapax.s3;

import static dev.hapax.s3.Reply.assertError;
import static dev.hapax.s3.TestServer.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;
import software.amazon.awssdk.services.s3.model.ServerSideEncryptionRule;

/**
 * The XML of a bucket's settings. Tools such as OpenTofu wait until one reads back exactly as they
 * put it.
 */
class BucketXmlTest {
  private static final String MINIMUM = "x-amz-transition-default-minimum-object-size";
  private static final String TAG_B = "<Tag><Key>b</Key><Value>1</Value></Tag>";
  private static final String TAG_A = "<Tag><Key>a</Key><Value></Value></Tag>";

  @RegisterExtension final TestServer s3 = new TestServer();

  @Test
  void everyFormOfAFilterComesBack() throws IOException {
    for (String filter :
        List.of(
            "<Filter><Prefix></Prefix></Filter>",
            "<Filter></Filter>",
            "<Prefix></Prefix>",
            "<Filter><And><Prefix>logs/</Prefix></And></Filter>",
            "<Filter><And><Prefix></Prefix>" + TAG_A + "</And></Filter>",
            "<Filter><And>" + TAG_B + TAG_A + "</And></Filter>",
            "<Filter><ObjectSizeGreaterThan>0</ObjectSizeGreaterThan></Filter>")) {
      assertComesBack("lifecycle", "LifecycleConfiguration", rule(filter));
    }
  }

  @Test
  void lifecycleAnswersNameTheMinimumSizeForTransitions() throws IOException {
    String rules = document("LifecycleConfiguration", rule("<Filter></Filter>"));

    assertThat(s3.send("PUT", "/files?lifecycle", rules).expect(200).header(MINIMUM))
        .isEqualTo("all_storage_classes_128K");
    assertThat(s3.send("GET", "/files?lifecycle", "").header(MINIMUM))
        .isEqualTo("all_storage_classes_128K");

    s3.send("PUT", "/files?lifecycle", rules, MINIMUM, "varies_by_storage_class").expect(200);
    assertError(s3.send("PUT", "/files?lifecycle", rules, MINIMUM, "1K"), 400, "InvalidArgument");
    assertThat(s3.send("GET", "/files?lifecycle", "").header(MINIMUM))
        .isEqualTo("varies_by_storage_class");
  }

  @Test
  void xmlHasNoEntitiesAndALimit() throws IOException {
    String tags = "<Tagging><TagSet><Tag><Key>k</Key><Value>%s</Value></Tag></TagSet></Tagging>";
    assertError(
        s3.send(
            "PUT",
            "/files?tagging",
            "<!DOCTYPE Tagging [<!ENTITY e 'x'>]>" + tags.formatted("&e;")),
        400,
        "MalformedXML");
    assertError(
        s3.send("PUT", "/files?tagging", tags.formatted(" ".repeat(70_000))),
        400,
        "MaxMessageLengthExceeded");
    s3.send("PUT", "/files?tagging", tags.formatted("&lt;b&gt;&amp;")).expect(200);
    assertThat(s3.sdk().getBucketTagging(it -> it.bucket(BUCKET)).tagSet().getFirst().value())
        .isEqualTo("<b>&");
  }

  @Test
  void theDefaultEncryptionCannotBeKms() throws IOException {
    encryptWith(ServerSideEncryption.AES256);
    assertThatThrownBy(() -> encryptWith(ServerSideEncryption.AWS_KMS))
        .isInstanceOfSatisfying(
            S3Exception.class,
            it -> assertThat(it.awsErrorDetails().errorCode()).isEqualTo("NotImplemented"));

    assertThat(
            s3.sdk()
                .getBucketEncryption(it -> it.bucket(BUCKET))
                .serverSideEncryptionConfiguration()
                .rules())
        .map(it -> it.applyServerSideEncryptionByDefault().sseAlgorithm())
        .containsExactly(ServerSideEncryption.AES256);
  }

  private static String rule(String filter) {
    return "<Rule><ID>a</ID><Status>Enabled</Status>"
        + filter
        + "<Expiration><Days>30</Days></Expiration></Rule>";
  }

  private void assertComesBack(String setting, String root, String content) throws IOException {
    s3.send("PUT", "/files?" + setting, document(root, content)).expect(200);
    assertThat(contentOf(s3.send("GET", "/files?" + setting, ""))).isEqualTo(content);
  }

  private static String document(String root, String content) {
    return "<" + root + ">" + content + "</" + root + ">";
  }

  private static String contentOf(Reply reply) {
    return reply.expect(200).text().replaceFirst("(?s).*?xmlns=\"[^\"]*\">(.*)</\\w+>", "$1");
  }

  private void encryptWith(ServerSideEncryption algorithm) {
    ServerSideEncryptionRule rule =
        ServerSideEncryptionRule.builder()
            .applyServerSideEncryptionByDefault(it -> it.sseAlgorithm(algorithm))
            .build();
    s3.sdk()
        .putBucketEncryption(
            it -> it.bucket(BUCKET).serverSideEncryptionConfiguration(all -> all.rules(rule)));
  }
}
