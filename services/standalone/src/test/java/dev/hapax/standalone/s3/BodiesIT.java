package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.S3.BUCKET;
import static dev.hapax.standalone.fixture.S3.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SharedServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** A body is stored whole and checked, or not at all. */
@ExtendWith(SharedServer.class)
class BodiesIT {
  private static final String OLD = "0123456789";
  private static final String HELLO = "5\r\nhello\r\n0\r\nx-amz-checksum-crc32:NhCmhg==\r\n\r\n";
  private static final String[] WITH_TRAILER = {
    "x-amz-content-sha256", "STREAMING-UNSIGNED-PAYLOAD-TRAILER", "content-encoding", "aws-chunked",
    "x-amz-trailer", "x-amz-checksum-crc32", "x-amz-decoded-content-length", "5"
  };

  @Test
  void anUnsignedTrailerWorksWithALengthAndInChunks(S3 s3) throws IOException {
    s3.send("PUT", "/files/one", HELLO, WITH_TRAILER).expect(200);
    try (RawConnection put =
        s3.begin(
            "PUT",
            "/files/two",
            S3.with(WITH_TRAILER, "transfer-encoding", "chunked", "expect", "100-continue"))) {
      put.replyHead().expect(100);
      put.send("%x\r\n%s\r\n0\r\n\r\n".formatted(HELLO.length(), HELLO)).reply().expect(200);
    }

    s3.assertHolds("one", "hello");
    Reply read = s3.send("GET", "/files/two", "", "x-amz-checksum-mode", "ENABLED").expect(200);
    assertThat(read.text()).isEqualTo("hello");
    assertThat(read.header("ETag")).isEqualTo("\"5d41402abc4b2a76b9719d911017c592\"");
    assertThat(read.header("x-amz-checksum-crc32")).isEqualTo("NhCmhg==");
    assertThat(read.header("Content-Encoding")).isEmpty();
    assertThat(
            s3.send("GET", "/files/two", "", "x-amz-checksum-mode", "ENABLED", "range", "bytes=0-1")
                .expect(206)
                .headers()
                .keySet())
        .noneMatch(it -> it.startsWith("x-amz-checksum"));
  }

  @Test
  void aBodyThatFailsAnyCheckLeavesTheOldObject(S3 s3) throws IOException {
    s3.put("key", OLD);
    byte[] large = Content.random(1, MIB);
    String signedChunks =
        "5;chunk-signature=%1$s\r\nhello\r\n0;chunk-signature=%1$s\r\n\r\n"
            .formatted("0".repeat(64));

    assertError(
        s3.send("PUT", "/files/key", HELLO.replace("NhC", "AAA"), WITH_TRAILER), 400, "BadDigest");
    assertError(
        s3.send("PUT", "/files/key", "5\r\nhello\r\n0\r\n\r\n", WITH_TRAILER),
        400,
        "MalformedTrailerError");
    assertError(
        s3.send("PUT", "/files/key", "5\r\nhello\r\n", WITH_TRAILER), 400, "IncompleteBody");
    assertError(
        s3.send("PUT", "/files/key", large, "content-md5", S3.hash("MD5", new byte[1])),
        400,
        "BadDigest");
    assertError(
        s3.send("PUT", "/files/key", large, "x-amz-checksum-sha1", S3.hash("SHA-1", new byte[1])),
        400,
        "BadDigest");
    assertError(
        s3.send("PUT", "/files/key", large, "x-amz-content-sha256", "0".repeat(64)),
        400,
        "XAmzContentSHA256Mismatch");
    assertError(
        s3.send(
            "PUT",
            "/files/key",
            signedChunks,
            "x-amz-content-sha256",
            "STREAMING-AWS4-HMAC-SHA256-PAYLOAD"),
        403,
        "SignatureDoesNotMatch");
    try (RawConnection put = s3.begin("PUT", "/files/key", "content-length", "100")) {
      put.send("x".repeat(50)).halfClose().reply().expect(400);
    }

    s3.assertHolds("key", OLD);
  }

  /** The SDK signs each chunk and the trailer, and checks the checksum of what it reads. */
  @ParameterizedTest
  @ValueSource(strings = {"CRC32", "CRC32C", "SHA1", "SHA256"})
  void theSdksChecksumsAreKept(String algorithm, S3 s3) {
    byte[] content = Content.random(2, 300 * KIB);
    String sent =
        s3.sdk()
            .putObject(
                it -> it.bucket(BUCKET).key("key").checksumAlgorithm(algorithm),
                RequestBody.fromBytes(content))
            .getValueForField("Checksum" + algorithm, String.class)
            .orElseThrow();

    var read =
        s3.sdk().getObjectAsBytes(it -> it.bucket(BUCKET).key("key").checksumMode("ENABLED"));

    assertThat(read.asByteArray()).isEqualTo(content);
    assertThat(read.response().getValueForField("Checksum" + algorithm, String.class))
        .contains(sent);
  }

  @ParameterizedTest
  @CsvSource({"CRC64NVME, q73CYp7EDYg=", "CRC32, dYPmEQ==-2"})
  void partsAddUpToTheETagAndChecksumOfS3(String algorithm, String checksum, S3 s3) {
    String id =
        S3.texts(
                s3.send("POST", "/files/key?uploads", "", "x-amz-checksum-algorithm", algorithm),
                "UploadId")
            .getFirst();
    String first =
        s3.send("PUT", "/files/key?partNumber=1&uploadId=" + id, "a".repeat(5 * MIB))
            .expect(200)
            .header("ETag");
    String second =
        s3.send("PUT", "/files/key?partNumber=2&uploadId=" + id, "b").expect(200).header("ETag");
    String parts =
        "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>%s</ETag></Part><Part><PartNumber>2</PartNumber><ETag>%s</ETag></Part></CompleteMultipartUpload>"
            .formatted(first, second);

    // The second time, as if the first answer was lost.
    for (int i = 0; i < 2; i++) {
      Reply done = s3.send("POST", "/files/key?uploadId=" + id, parts);
      assertThat(S3.texts(done, "ETag"))
          .containsExactly("&quot;e5a8c5272b26fc10581a21089559b006-2&quot;");
      assertThat(S3.texts(done, "Checksum" + algorithm)).containsExactly(checksum);
    }
    assertThat(s3.send("GET", "/files/key?partNumber=2", "").expect(206).text()).isEqualTo("b");
  }

  @Test
  void xmlHasNoEntitiesAndALimit(S3 s3) {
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
}
