package dev.hapax.s3;

import static dev.hapax.s3.Reply.assertError;
import static dev.hapax.s3.TestServer.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Ranges, encoded listings, and requests for what the server does not have. */
class RequestsTest {

  @RegisterExtension final TestServer s3 = new TestServer();

  @Test
  void aListingIsEncodedOnlyIfAsked() throws IOException {
    for (String key : List.of("a b", "a+b", "100%", "é/x")) {
      s3.put(key, "");
    }

    assertThat(s3.send("GET", "/files?encoding-type=url&list-type=2", "").texts("Key"))
        .containsExactly("100%25", "a%20b", "a%2Bb", "%C3%A9/x");
    assertThat(s3.send("GET", "/files", "").texts("Key"))
        .containsExactly("100%", "a b", "a+b", "é/x");
  }

  @ParameterizedTest
  @CsvSource({
    "5-15, 206, 56789",
    "-3, 206, 789",
    "-99, 206, 0123456789",
    "7-2, 200, 0123456789",
    "junk, 200, 0123456789"
  })
  void rangesFollowHttp(String range, int status, String text) throws IOException {
    s3.put("digits", "0123456789");

    assertThat(s3.send("GET", "/files/digits", "", "range", "bytes=" + range).expect(status).text())
        .isEqualTo(text);
  }

  @Test
  void aRangePastTheEndIsRefused() throws IOException {
    s3.put("digits", "0123456789");
    s3.put("empty", "");

    assertError(s3.send("GET", "/files/digits", "", "range", "bytes=10-"), 416, "InvalidRange");
    assertError(s3.send("GET", "/files/empty", "", "range", "bytes=0-"), 416, "InvalidRange");
  }

  @Test
  void whatIsNotImplementedIsRefused() throws IOException {
    s3.send("PUT", "/files/key", "old", "x-amz-acl", "private").expect(200);

    for (String header :
        List.of(
            "x-amz-acl public-read",
            "x-amz-server-side-encryption aws:kms",
            "x-amz-write-offset-bytes 3",
            "x-amz-storage-class GLACIER")) {
      assertError(s3.send("PUT", "/files/key", "new", header.split(" ", 2)), 501, "NotImplemented");
    }
    assertError(s3.send("DELETE", "/files/key?somethingNew", ""), 501, "NotImplemented");
    assertError(s3.sendUnsigned("GET", "/files/key", "", "Host: localhost"), 501, "NotImplemented");
    assertThatThrownBy(() -> s3.sdk().putBucketPolicy(it -> it.bucket(BUCKET).policy("{}")))
        .isInstanceOfSatisfying(
            S3Exception.class,
            it -> assertThat(it.awsErrorDetails().errorCode()).isEqualTo("NotImplemented"));
    s3.assertHolds("key", "old");
  }
}
