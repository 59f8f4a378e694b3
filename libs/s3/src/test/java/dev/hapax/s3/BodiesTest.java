package dev.hapax.s3;

import static dev.hapax.s3.Reply.assertError;
import static dev.hapax.s3.TestServer.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** A body reaches the store whole and checked, or not at all. */
class BodiesTest {
  private static final String OLD = "0123456789";
  private static final String HELLO = "5\r\nhello\r\n0\r\nx-amz-checksum-crc32:NhCmhg==\r\n\r\n";
  private static final String[] WITH_TRAILER = {
    "x-amz-content-sha256", "STREAMING-UNSIGNED-PAYLOAD-TRAILER", "content-encoding", "aws-chunked",
    "x-amz-trailer", "x-amz-checksum-crc32", "x-amz-decoded-content-length", "5"
  };

  @RegisterExtension final TestServer s3 = new TestServer();

  @Test
  void anUnsignedTrailerWorksWithALengthAndInChunks() throws IOException {
    s3.send("PUT", "/files/one", HELLO, WITH_TRAILER).expect(200);
    try (RawConnection put =
        s3.begin(
            "PUT",
            "/files/two",
            TestServer.with(
                WITH_TRAILER, "transfer-encoding", "chunked", "expect", "100-continue"))) {
      put.reply().expect(100);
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
  void aBodyThatFailsAnyCheckLeavesTheOldObject() throws Exception {
    s3.put("key", OLD);
    byte[] large = random(1 << 20);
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
        s3.send("PUT", "/files/key", large, "content-md5", hash("MD5", new byte[1])),
        400,
        "BadDigest");
    assertError(
        s3.send("PUT", "/files/key", large, "x-amz-checksum-sha1", hash("SHA-1", new byte[1])),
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
  void theSdksChecksumsAreKept(String algorithm) {
    byte[] content = random(300 << 10);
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

  private static byte[] random(int size) {
    byte[] bytes = new byte[size];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  private static String hash(String algorithm, byte[] bytes) throws Exception {
    return Base64.getEncoder().encodeToString(MessageDigest.getInstance(algorithm).digest(bytes));
  }
}
