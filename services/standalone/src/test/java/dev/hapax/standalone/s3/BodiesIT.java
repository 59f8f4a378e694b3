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

/**
 * What the real store keeps of a body and its checksums. The protocol has its own tests in libs/s3.
 */
@ExtendWith(SharedServer.class)
class BodiesIT {
  @Test
  void aBodyThatFailsItsCheckOrBreaksOffLeavesTheOldObject(S3 s3) throws IOException {
    s3.put("key", "old");
    byte[] large = Content.random(1, MIB);

    assertError(
        s3.send("PUT", "/files/key", large, "content-md5", S3.hash("MD5", new byte[1])),
        400,
        "BadDigest");
    try (RawConnection put = s3.begin("PUT", "/files/key", "content-length", "100")) {
      put.send("x".repeat(50)).halfClose().reply().expect(400);
    }

    s3.assertHolds("key", "old");
  }

  /** The SDK signs each chunk and the trailer, and checks the checksum of what it reads. */
  @ParameterizedTest
  @ValueSource(strings = {"CRC32", "SHA256"})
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
}
