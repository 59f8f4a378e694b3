package dev.hapax.s3.bucket;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.VersionIds;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.wire.ListingXml;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlOut;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;

/** Both listings of objects, and that of versions. */
public final class ListOperations {
  private static final String SHARED = " prefix delimiter max-keys encoding-type";

  private final Call call;
  private final S3Request request;
  private final ListingXml xml;
  private final int limit;

  private ListOperations(Call call, String root) {
    this.call = call;
    request = call.request();
    limit = request.pageSize("max-keys");
    xml = new ListingXml(request, root);
    xml.out().add("Name", call.bucket()).add("MaxKeys", limit);
  }

  public static void addTo(Operations operations) {
    operations.add(
        "ListObjects",
        "GET /bucket marker" + SHARED,
        call -> new ListOperations(call, "ListBucketResult").objects());
    operations.add(
        "ListObjectsV2",
        "GET /bucket?list-type continuation-token start-after fetch-owner" + SHARED,
        call -> new ListOperations(call, "ListBucketResult").objectsV2());
    operations.add(
        "ListObjectVersions",
        "GET /bucket?versions key-marker version-id-marker" + SHARED,
        call -> new ListOperations(call, "ListVersionsResult").versions());
  }

  private void objects() {
    String marker = request.parameter("marker").orElse("");
    ObjectStore.Page page = page(marker, call.store().objects()::list);
    xml.name("Marker", marker);
    page.next().ifPresent(next -> xml.name("NextMarker", next));
    page.entries().forEach(entry -> xml.out().group("Contents", () -> describe(entry, true)));
    finish(page);
  }

  private void objectsV2() {
    if (!request.parameter("list-type").equals(Optional.of("2"))) {
      throw S3Error.badArgument("list-type must be 2");
    }
    Optional<String> token = request.parameter("continuation-token");
    Optional<String> startAfter = request.parameter("start-after");
    String after =
        token
            .filter(it -> !it.isEmpty())
            .map(ListOperations::keyIn)
            .or(() -> startAfter)
            .orElse("");
    ObjectStore.Page page = page(after, call.store().objects()::list);
    token.ifPresent(it -> xml.out().add("ContinuationToken", it));
    startAfter.ifPresent(it -> xml.name("StartAfter", it));
    page.next()
        .ifPresent(next ->
            xml.out().add("NextContinuationToken", Bytes.hex(ByteString.copyFromUtf8(next))));
    xml.out().add("KeyCount", page.entries().size() + page.prefixes().size());
    boolean withOwner =
        request.parameter("fetch-owner").filter("true"::equalsIgnoreCase).isPresent();
    page.entries().forEach(entry -> xml.out().group("Contents", () -> describe(entry, withOwner)));
    finish(page);
  }

  private void versions() {
    String marker = request.parameter("key-marker").orElse("");
    Optional<String> versionMarker =
        request.parameter("version-id-marker").filter(it -> !it.isEmpty());
    if (marker.isEmpty() && versionMarker.isPresent()) {
      throw S3Error.badArgument("version-id-marker needs key-marker");
    }
    ObjectStore.Page page =
        page(
            marker,
            range -> call.store().objects().versions(range, versionMarker.map(Call::versionId)));
    xml.name("KeyMarker", marker);
    xml.out().add("VersionIdMarker", versionMarker.orElse(""));
    page.next().ifPresent(next -> xml.name("NextKeyMarker", next));
    // Some clients hand the marker back even if it is missing. After a prefix it means nothing.
    page.next()
        .ifPresent(_ ->
            xml.out()
                .add("NextVersionIdMarker", page.nextVersion().map(VersionIds::text).orElse("")));
    for (Entry entry : page.entries()) {
      xml.out()
          .group(
              entry.isMarker() ? "DeleteMarker" : "Version",
              () -> {
                describe(entry, true);
                xml.out()
                    .add("VersionId", entry.versionId())
                    .add("IsLatest", page.latest().contains(entry.version()));
              });
    }
    finish(page);
  }

  private ObjectStore.Page page(
      String after, Function<ObjectStore.Range, ObjectStore.Page> lister) {
    ObjectStore.Page page =
        lister.apply(
            new ObjectStore.Range(
                call.bucket(), xml.prefix(), xml.delimiter(), after, Math.max(1, limit)));
    return limit == 0 ? ObjectStore.Page.EMPTY : page;
  }

  private void describe(Entry entry, boolean withOwner) {
    xml.name("Key", entry.key());
    // To the second, as Last-Modified has it, since tools compare the two.
    XmlOut out = xml.out().add("LastModified", Texts.time(entry.modifiedMillis() / 1000 * 1000));
    if (!entry.isMarker()) {
      out.add("ETag", entry.etag()).add("Size", entry.size()).add("StorageClass", "STANDARD");
    }
    if (withOwner) {
      out.owner("Owner", call.store().owner());
    }
  }

  private void finish(ObjectStore.Page page) {
    call.send(xml.finish(page.prefixes(), page.next().isPresent()));
  }

  private static String keyIn(String token) {
    if (token.length() % 2 != 0 || !token.chars().allMatch(HexFormat::isHexDigit)) {
      throw S3Error.badArgument("that is not a continuation token of this store");
    }
    return ByteString.fromHex(token).toStringUtf8();
  }
}
