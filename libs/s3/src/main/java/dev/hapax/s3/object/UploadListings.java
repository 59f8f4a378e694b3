package dev.hapax.s3.object;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.s3.body.Checksums;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.UploadStore;
import dev.hapax.s3.wire.ListingXml;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlOut;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** ListMultipartUploads and ListParts. */
public final class UploadListings {
  private static final Comparator<Multipart> ORDER =
      Comparator.comparing(Multipart::getKeyBytes, Bytes::compare)
          .thenComparing(Multipart::getId, Bytes::compare);

  private UploadListings() {}

  public static void addTo(Operations operations) {
    operations.add(
        "ListMultipartUploads",
        "GET /bucket?uploads prefix delimiter max-uploads key-marker upload-id-marker encoding-type",
        UploadListings::uploads);
    operations.add(
        "ListParts",
        "GET /bucket/key?uploadId max-parts part-number-marker",
        UploadListings::parts);
  }

  private static void uploads(Call call) {
    S3Request request = call.request();
    var xml = new ListingXml(request, "ListMultipartUploadsResult");
    int limit = request.pageSize("max-uploads");
    String afterKey = request.parameter("key-marker").orElse("");
    String afterId = request.parameter("upload-id-marker").orElse("");
    xml.out().add("Bucket", call.bucket()).add("MaxUploads", limit).add("UploadIdMarker", afterId);
    xml.name("KeyMarker", afterKey);
    Set<String> prefixes = new LinkedHashSet<>();
    int count = 0;
    boolean truncated = false;
    String lastKey = "";
    String lastId = "";
    for (Multipart upload :
        call.store().uploads().list(call.bucket(), xml.prefix()).stream().sorted(ORDER).toList()) {
      int at =
          xml.delimiter().isEmpty()
              ? -1
              : upload.getKey().indexOf(xml.delimiter(), xml.prefix().length());
      String name =
          at < 0 ? upload.getKey() : upload.getKey().substring(0, at + xml.delimiter().length());
      String id = at < 0 ? Bytes.hex(upload.getId()) : "";
      int order = Bytes.compare(ByteString.copyFromUtf8(name), ByteString.copyFromUtf8(afterKey));
      if (order < 0
          || (order == 0 && (afterId.isEmpty() || id.compareTo(afterId) <= 0))
          || prefixes.contains(name)) {
        continue;
      }
      truncated = count++ == limit;
      if (truncated) {
        break;
      }
      lastKey = name;
      lastId = id;
      if (at < 0) {
        xml.out().group("Upload", () -> describe(xml, upload, call.store().owner()));
      } else {
        prefixes.add(name);
      }
    }
    xml.name("NextKeyMarker", lastKey);
    xml.out().add("NextUploadIdMarker", lastId);
    call.send(xml.finish(prefixes, truncated));
  }

  private static void describe(ListingXml xml, Multipart upload, String owner) {
    xml.name("Key", upload.getKey());
    xml.out()
        .add("UploadId", Bytes.hex(upload.getId()))
        .add("Initiated", Texts.time(upload.getCreatedMillis()))
        .add("StorageClass", "STANDARD")
        .owner("Initiator", owner)
        .owner("Owner", owner);
  }

  private static void parts(Call call) {
    S3Request request = call.request();
    int limit = request.pageSize("max-parts");
    int after = Math.min(request.count("part-number-marker").orElse(0), Limits.MAX_PARTS);
    UploadStore.Upload upload = MultipartOperations.find(call, Encryption.forRead(request));
    SortedMap<Integer, Entry> parts = new TreeMap<>(upload.parts(after, limit + 1));
    boolean truncated = parts.size() > limit;
    if (truncated) {
      parts.pollLastEntry();
    }
    Checksum kind = upload.checksum();
    boolean checked = kind.getAlgorithm() != Checksum.Algorithm.NONE;
    XmlOut xml =
        new XmlOut("ListPartsResult")
            .add("Bucket", call.bucket())
            .add("Key", call.key())
            .add("UploadId", request.parameter("uploadId").orElseThrow())
            .owner("Initiator", call.store().owner())
            .owner("Owner", call.store().owner())
            .add("StorageClass", "STANDARD")
            .addIf(checked, "ChecksumAlgorithm", kind.getAlgorithm())
            .addIf(checked, "ChecksumType", Checksums.type(kind))
            .add("PartNumberMarker", after)
            .add("NextPartNumberMarker", parts.isEmpty() ? after : parts.lastKey())
            .add("MaxParts", limit)
            .add("IsTruncated", truncated);
    parts.forEach((number, part) ->
        xml.group(
            "Part",
            () -> {
              xml.add("PartNumber", number)
                  .add("LastModified", Texts.time(part.modifiedMillis()))
                  .add("ETag", part.etag())
                  .add("Size", part.size());
              Checksums.addTo(xml, part.digests());
            }));
    call.send(xml);
  }
}
