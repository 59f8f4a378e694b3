package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.S3.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A key without read learns no hash, size or time of what it did not write. */
@ExtendWith(SharedServer.class)
class WriteOnlyKeysIT {
  private static final String MD5_OF_HELLO = "5d41402abc4b2a76b9719d911017c592";
  private static final String WRONG_MD5 = "00000000000000000000000000000000";
  private static final String PAST = "Mon, 01 Jan 2001 00:00:00 GMT";
  private static final String FUTURE = "Fri, 01 Jan 2100 00:00:00 GMT";

  private S3 owner;
  private S3 writer;

  @BeforeEach
  void store(S3 unlimited) {
    owner = unlimited;
    owner.put("key", "hello");
    writer = S3.limited(owner.rest(), "{'actions':['write','delete']}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "PUT | if-match | " + WRONG_MD5 + " | " + MD5_OF_HELLO,
        "PUT | if-none-match | " + WRONG_MD5 + " | " + MD5_OF_HELLO,
        "PUT | if-unmodified-since | " + PAST + " | " + FUTURE,
        "DELETE | if-match | " + WRONG_MD5 + " | " + MD5_OF_HELLO,
        "DELETE | x-amz-if-match-size | 4 | 5",
        "DELETE | x-amz-if-match-last-modified-time | " + PAST + " | " + FUTURE
      })
  void everyGuessGetsTheSameRefusal(String method, String header, String one, String other) {
    for (String guess : List.of(one, other)) {
      Reply reply = writer.send(method, "/files/key", "", header, guess);
      assertError(reply, 403, "AccessDenied");
      assertThat(reply.text()).contains("needs a key that may read");
    }
    owner.assertHolds("key", "hello");
  }

  @Test
  void aBatchDeleteComparesNothing() {
    String batch =
        """
        <Delete>
          <Object><Key>key</Key><ETag>%s</ETag></Object>
          <Object><Key>key</Key><Size>4</Size></Object>
          <Object><Key>key</Key><LastModifiedTime>%s</LastModifiedTime></Object>
        </Delete>\
        """
            .formatted(WRONG_MD5, PAST);
    assertThat(S3.texts(writer.send("POST", "/files?delete", batch), "Code"))
        .containsExactly("AccessDenied", "AccessDenied", "AccessDenied");
  }

  @Test
  void itCompletesItsOwnUploadButNotOnAnEtag() {
    String upload =
        "uploadId="
            + S3.texts(writer.send("POST", "/files/key?uploads", ""), "UploadId").getFirst();
    String etag = writer.send("PUT", "/files/key?partNumber=1&" + upload, "new").header("ETag");
    assertThat(S3.texts(writer.send("GET", "/files/key?" + upload, ""), "ETag"))
        .containsExactly(etag.replace("\"", "&quot;"));
    String parts =
        "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>%s</ETag></Part></CompleteMultipartUpload>"
            .formatted(etag);
    assertError(
        writer.send("POST", "/files/key?" + upload, parts, "if-match", WRONG_MD5),
        403,
        "AccessDenied");
    writer.send("POST", "/files/key?" + upload, parts).expect(200);
    owner.assertHolds("key", "new");
  }

  @Test
  void itCannotFindTheUploadsOfOthers() {
    owner.send("POST", "/files/big?uploads", "").expect(200);
    assertError(writer.send("GET", "/files?uploads", ""), 403, "AccessDenied");
    writer.rest().call("GET", Tenant.BUCKET + "/uploads").expectProblem(403, "forbidden", "read");
  }

  @Test
  void itDoesNotSeeWhenAnObjectWasDeleted() {
    owner.rest().call("PATCH", Tenant.BUCKET, "{'versioning':'enabled'}").expect(204);
    owner.send("DELETE", "/files/key", "").expect(204);
    assertThat(owner.send("GET", "/files/key", "").expect(404).header("Last-Modified"))
        .isNotEmpty();
    assertThat(writer.send("DELETE", "/files/key?tagging", "").expect(404).header("Last-Modified"))
        .isNullOrEmpty();
  }

  @Test
  void itStillAsksWhetherTheObjectExists() {
    assertError(
        writer.send("PUT", "/files/key", "", "if-none-match", "*"), 412, "PreconditionFailed");
    writer.send("PUT", "/files/other", "", "if-none-match", "*").expect(200);
    writer.send("PUT", "/files/other", "", "if-match", "*").expect(200);
    writer.send("DELETE", "/files/other", "", "if-match", "*").expect(204);
  }

  @Test
  void overRestItComparesVersionsButNoTimes() {
    Tenant rest = writer.rest();
    rest.put("key", "new", "If-Unmodified-Since", PAST).expectProblem(403, "forbidden", "read");
    rest.delete("key", "If-Unmodified-Since", PAST).expectProblem(403, "forbidden", "read");
    String own = rest.put("own", "first", "If-None-Match", "*").expect(201).header("ETag");
    rest.put("own", "second", "If-Match", own).expect(200);
    rest.put("own", "third", "If-Match", own).expect(412);
  }
}
