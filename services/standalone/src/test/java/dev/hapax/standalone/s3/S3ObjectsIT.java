package dev.hapax.standalone.s3;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.S3.BUCKET;
import static dev.hapax.standalone.fixture.S3.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SharedServer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Object;

@ExtendWith(SharedServer.class)
class S3ObjectsIT {
  @Test
  void partsAreListedInOrderAPageAtATimeAndAsLastSent(S3 s3) {
    String id = S3.texts(s3.send("POST", "/files/key?uploads", ""), "UploadId").getFirst();
    for (int number : new int[] {10, 2, 256, 1}) {
      s3.send("PUT", "/files/key?partNumber=" + number + "&uploadId=" + id, "first").expect(200);
    }
    String etag =
        s3.send("PUT", "/files/key?partNumber=2&uploadId=" + id, "the second").header("ETag");

    var pages =
        s3.sdk().listPartsPaginator(it -> it.bucket(S3.BUCKET).key("key").uploadId(id).maxParts(3));

    assertThat(pages).map(it -> it.parts().size()).containsExactly(3, 1);
    assertThat(pages.parts())
        .map(it -> it.partNumber() + ": " + it.size() + (it.eTag().equals(etag) ? " new" : ""))
        .containsExactly("1: 5", "2: 10 new", "10: 5", "256: 5");
    S3.assertError(s3.send("GET", "/files/other?uploadId=" + id, ""), 404, "NoSuchUpload");
  }

  @Test
  void keysAreNoPathsAndListInByteOrder(S3 s3) {
    List<String> keys =
        List.of(
            "/a",
            "<b>&\"\r",
            "a",
            "a/",
            "a/../c",
            "a//b",
            "a/b",
            "obj+",
            "obj/",
            "obj1",
            "\uE000",
            "\uD800\uDC00");
    Concurrently.run(keys.size(), i -> String.valueOf(s3.put(keys.get(i), "body " + i)));

    assertThat(
            s3.sdk().listObjectsV2Paginator(it -> it.bucket(BUCKET).maxKeys(5)).contents().stream()
                .map(S3Object::key))
        .isEqualTo(keys);
    for (int i = 0; i < keys.size(); i++) {
      s3.assertHolds(keys.get(i), "body " + i);
      s3.rest().assertHolds(keys.get(i), "body " + i);
    }
    s3.sdk()
        .deleteObjects(it ->
            it.bucket(BUCKET)
                .delete(all ->
                    all.objects(
                        keys.stream()
                            .map(key -> ObjectIdentifier.builder().key(key).build())
                            .toList())));
    assertThat(s3.rest().keys("")).isEmpty();
  }

  @Test
  void oneOfSixteenCreatesTheKey(S3 s3) {
    List<Integer> statuses =
        Concurrently.run(
            16, i -> s3.send("PUT", "/files/key", "body " + i, "if-none-match", "*").status());

    assertThat(statuses).containsOnlyOnce(200).isSubsetOf(200, 409, 412);
    s3.assertHolds("key", "body " + statuses.indexOf(200));
  }

  @Test
  void anObjectFromRestHasAnETagThatPassesForNoMd5AndWorksInConditions(S3 s3) {
    s3.rest().put("key", "hello", "X-Hapax-Meta-Note", "kept").expect(201);
    var head = s3.sdk().headObject(it -> it.bucket(BUCKET).key("key"));

    assertThat(head.eTag()).matches("\"v\\p{XDigit}{32}-1\"");
    assertThat(head.metadata()).isEqualTo(Map.of("note", "kept"));
    s3.send("PUT", "/files/key", "next", "if-match", head.eTag()).expect(200);
    assertError(
        s3.send("PUT", "/files/key", "late", "if-match", head.eTag()), 412, "PreconditionFailed");
    assertError(
        s3.send("DELETE", "/files/key", "", "if-match", head.eTag()), 412, "PreconditionFailed");
    s3.assertHolds("key", "next");
  }

  @Test
  void copiesKeepHashesHeadersAndTagsAndPartsCanBeCopied(S3 s3) {
    byte[] content = Content.random(1, 6 * MIB);
    String etag =
        s3.sdk()
            .putObject(
                it -> it.bucket(BUCKET).key("a").tagging("k=v").cacheControl("no-store"),
                RequestBody.fromBytes(content))
            .eTag();
    s3.sdk()
        .copyObject(it ->
            it.sourceBucket(BUCKET).sourceKey("a").destinationBucket(BUCKET).destinationKey("b"));
    s3.rest().copy("c", "b").expect(201);
    String id = s3.sdk().createMultipartUpload(it -> it.bucket(BUCKET).key("turned")).uploadId();
    List<CompletedPart> parts = new ArrayList<>();
    for (String range : List.of("bytes=1000-" + (content.length - 1), "bytes=0-999")) {
      int number = parts.size() + 1;
      var copied =
          s3.sdk()
              .uploadPartCopy(it ->
                  it.sourceBucket(BUCKET)
                      .sourceKey("c")
                      .copySourceRange(range)
                      .destinationBucket(BUCKET)
                      .destinationKey("turned")
                      .uploadId(id)
                      .partNumber(number));
      parts.add(
          CompletedPart.builder().partNumber(number).eTag(copied.copyPartResult().eTag()).build());
    }
    s3.sdk()
        .completeMultipartUpload(it ->
            it.bucket(BUCKET).key("turned").uploadId(id).multipartUpload(all -> all.parts(parts)));

    var head = s3.sdk().headObject(it -> it.bucket(BUCKET).key("c"));
    assertThat(List.of(head.eTag(), head.cacheControl())).containsExactly(etag, "no-store");
    assertThat(
            s3.sdk().getObjectTagging(it -> it.bucket(BUCKET).key("c")).tagSet().getFirst().value())
        .isEqualTo("v");
    s3.assertHolds(
        "turned",
        Content.joined(
            Arrays.copyOfRange(content, 1000, content.length), Arrays.copyOf(content, 1000)));
  }

  @Test
  void objectsUnderCustomersKeysOpenOnlyWithThemAndStillDeduplicate(Admin admin, S3 s3) {
    byte[] content = Content.random(2, 4 * MIB);
    String[] one = S3.customerKey(Content.random(1, 32));
    String[] other = S3.customerKey(Content.random(2, 32));
    s3.send("PUT", "/files/one", content, one).expect(200);
    long before = admin.settledBytes();
    s3.send("PUT", "/files/other", content, other).expect(200);

    assertThat(admin.settledBytes() - before).isLessThan(content.length / 100);
    s3.send("GET", "/files/other", "", other).expect(200).expectBody(content);
    assertError(s3.send("GET", "/files/other", "", one), 400, "InvalidRequest");
    assertError(s3.send("GET", "/files/other", ""), 400, "InvalidRequest");
    s3.rest().get("other").expectProblem(400, "invalid", "customer's key");
    s3.rest().copy("plain", "other").expectProblem(400, "invalid", "customer's key");
  }
}
