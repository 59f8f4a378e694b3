package dev.hapax.s3.object;

import com.google.protobuf.ByteString;
import dev.hapax.http.ByteRange;
import dev.hapax.http.Exchange;
import dev.hapax.http.HttpDates;
import dev.hapax.http.WireText;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.s3.body.Checksums;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.call.Operations;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlOut;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ToIntBiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** GetObject, HeadObject and GetObjectAttributes. */
public final class ReadOperations {
  private static final List<String> OVERRIDABLE =
      Stream.concat(Stream.of("content-type"), Limits.STORED_HEADERS.stream()).toList();
  private static final Set<String> ATTRIBUTES =
      Set.of("ETag", "Checksum", "ObjectParts", "StorageClass", "ObjectSize");

  private final Call call;
  private final S3Request request;
  private final Exchange exchange;
  private final Found found;
  private final Found.Opened object;
  private final Entry entry;

  private ReadOperations(Call call, Found found, Found.Opened object) {
    this.call = call;
    this.found = found;
    this.object = object;
    request = call.request();
    exchange = call.exchange();
    entry = object.entry();
  }

  public static void addTo(Operations operations) {
    String route =
        " /bucket/key versionId partNumber response-" + String.join(" response-", OVERRIDABLE);
    operations.add("GetObject", "GET" + route, call -> open(call, ReadOperations::get));
    operations.add("HeadObject", "HEAD" + route, call -> open(call, ReadOperations::get));
    operations.add(
        "GetObjectAttributes",
        "GET /bucket/key?attributes versionId",
        call -> open(call, ReadOperations::attributes));
  }

  private static void open(Call call, Consumer<ReadOperations> answer) {
    ByteString customerKey = Encryption.forRead(call.request());
    Found found = Lookups.existing(call.store(), call.name(), Scope.Action.READ);
    try (Found.Opened object = found.open(customerKey)) {
      call.exchange().setHeader("Last-Modified", HttpDates.format(object.entry().modifiedMillis()));
      ObjectHeaders.sendVersion(call.exchange(), object.entry());
      Encryption.describe(call.exchange(), customerKey);
      answer.accept(new ReadOperations(call, found, object));
    }
  }

  private void get() {
    exchange.setHeader("ETag", entry.etag());
    if (ETagConditions.isNotModified(request, "", entry)) {
      exchange.send(304);
      return;
    }
    Optional<ByteRange> range = request.count("partNumber").map(this::part).orElseGet(this::range);
    range.ifPresent(it -> exchange.setHeader("Content-Range", it.within(entry.size())));
    ByteRange wanted = range.orElse(new ByteRange(0, entry.size()));
    int status = range.isPresent() ? 206 : 200;
    describe(range.isEmpty());
    exchange.setHeader("Content-Length", wanted.length());
    if (request.method().equals("HEAD") || wanted.length() == 0) {
      exchange.send(status);
    } else {
      // The headers go with the first bytes, so damage there still gets a proper error.
      object
          .read(wanted.start(), wanted.length())
          .forEachRemaining(bytes -> exchange.stream(status, bytes));
    }
  }

  private void describe(boolean whole) {
    ObjectHeaders.sendMetadata(exchange, object.metadata());
    for (String name : OVERRIDABLE) {
      request
          .parameter("response-" + name)
          .ifPresent(it ->
              exchange.setHeader(name, WireText.encode(Texts.headerValue("response-" + name, it))));
    }
    ObjectHeaders.sendLock(exchange, entry.versionState());
    exchange.setHeader("Accept-Ranges", "bytes");
    if (!entry.versionState().getTags().isEmpty()) {
      exchange.setHeader("x-amz-tagging-count", found.tags().getTagsCount());
    }
    // A client would hold a range's bytes to it.
    if (whole && wantsChecksum()) {
      Checksums.addTo(exchange, entry.digests());
    }
  }

  private Optional<ByteRange> range() {
    Optional<ByteRange> range =
        request
            .get("range")
            .filter(_ -> request.get("if-range").map(entry::hasEtag).orElse(true))
            .flatMap(header -> ByteRange.parse(header, entry.size()));
    if (range.isPresent() && range.get().length() == 0) {
      throw new S3Error(
          416,
          "InvalidRange",
          "the range lies outside the object's " + entry.size() + " bytes",
          Map.of("Content-Range", range.get().within(entry.size())));
    }
    return range;
  }

  /** An object that came in one piece is its own first part. */
  private Optional<ByteRange> part(int number) {
    if (request.has("range")) {
      throw S3Error.badRequest("a request has Range or partNumber, not both");
    }
    PartTable parts = object.parts();
    int count = Math.max(1, parts.getSizesCount());
    if (number < 1 || number > count) {
      throw new S3Error(400, "InvalidPart", "the object's parts are numbered from 1 to " + count);
    }
    if (parts.getSizesCount() == 0) {
      return Optional.of(new ByteRange(0, entry.size())).filter(it -> it.length() > 0);
    }
    exchange.setHeader("x-amz-mp-parts-count", count);
    if (wantsChecksum() && Checksums.hasValue(entry.digests())) {
      Checksum kind = entry.digests().getChecksum();
      exchange.setHeader(
          Checksums.header(kind.getAlgorithm()), Texts.base64(Checksums.ofPart(parts, number - 1)));
      exchange.setHeader(Checksums.PREFIX + "type", Checksums.type(kind));
    }
    long start = parts.getSizesList().stream().limit(number - 1L).mapToLong(it -> it).sum();
    return Optional.of(new ByteRange(start, parts.getSizes(number - 1)));
  }

  private boolean wantsChecksum() {
    return request.get(Checksums.PREFIX + "mode").filter("ENABLED"::equalsIgnoreCase).isPresent();
  }

  private void attributes() {
    List<String> asked =
        Stream.of(request.get("x-amz-object-attributes").orElse("").split(",", -1))
            .map(String::strip)
            .toList();
    if (!ATTRIBUTES.containsAll(asked)) {
      throw S3Error.badArgument(
          "x-amz-object-attributes lists some of " + new TreeSet<>(ATTRIBUTES));
    }
    XmlOut xml =
        new XmlOut("GetObjectAttributesResponse")
            .addIf(asked.contains("ETag"), "ETag", entry.etag().replace("\"", ""))
            .addIf(asked.contains("StorageClass"), "StorageClass", "STANDARD")
            .addIf(asked.contains("ObjectSize"), "ObjectSize", entry.size());
    Checksum checksum = entry.digests().getChecksum();
    if (asked.contains("Checksum") && Checksums.hasValue(entry.digests())) {
      xml.group(
          "Checksum",
          () -> {
            Checksums.addTo(xml, entry.digests());
            xml.add("ChecksumType", Checksums.type(checksum));
          });
    }
    PartTable parts =
        asked.contains("ObjectParts") ? object.parts() : PartTable.getDefaultInstance();
    if (parts.getSizesCount() > 0) {
      xml.group("ObjectParts", () -> addParts(xml, parts, checksum));
    }
    call.send(xml);
  }

  private void addParts(XmlOut xml, PartTable parts, Checksum kind) {
    ToIntBiFunction<String, Integer> count =
        (name, otherwise) ->
            request.get(name).map(it -> S3Request.count(name, it)).orElse(otherwise);
    int after = Math.min(count.applyAsInt("x-amz-part-number-marker", 0), parts.getSizesCount());
    int limit =
        Math.min(
            count.applyAsInt("x-amz-max-parts", Limits.MAX_LIST_ENTRIES), Limits.MAX_LIST_ENTRIES);
    int end = Math.min(after + limit, parts.getSizesCount());
    xml.add("PartsCount", parts.getSizesCount())
        .add("PartNumberMarker", after)
        .add("NextPartNumberMarker", end)
        .add("MaxParts", limit)
        .add("IsTruncated", end < parts.getSizesCount());
    IntStream.range(after, end)
        .forEach(i ->
            xml.group(
                "Part",
                () ->
                    xml.add("PartNumber", i + 1)
                        .add("Size", parts.getSizes(i))
                        .addIf(
                            !parts.getChecksums().isEmpty(),
                            Checksums.element(kind.getAlgorithm()),
                            Texts.base64(Checksums.ofPart(parts, i)))));
  }
}
