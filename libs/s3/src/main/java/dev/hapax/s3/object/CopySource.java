package dev.hapax.s3.object;

import com.google.protobuf.ByteString;
import dev.hapax.http.ByteRange;
import dev.hapax.http.Exchange;
import dev.hapax.http.Source;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.s3.body.Checksums;
import dev.hapax.s3.body.Payload;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.store.Content;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlOut;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The object that a copy reads, opened, with the request's conditions on it checked. */
final class CopySource implements AutoCloseable {
  static final String HEADER = "x-amz-copy-source";

  private static final String VERSION = "?versionId=";
  private static final long MAX_MOVED_BYTES = 5L << 30;
  private static final Pattern RANGE = Pattern.compile("bytes=(\\d{1,18})-(\\d{1,18})");

  final ObjectStore.Name name;
  final Found found;
  final Found.Opened object;

  CopySource(Call call) {
    S3Request request = call.request();
    if (call.body(request, Call.SHORT_XML_BYTES).length > 0) {
      throw S3Error.badRequest("a copy has no body");
    }
    name = nameIn(request.sentOrHoisted().getOrDefault(HEADER, ""));
    found = Lookups.existing(call.store(), name, Scope.Action.READ);
    if (ETagConditions.isNotModified(request, HEADER + "-", found.entry())) {
      throw S3Error.unmet("the source has that ETag, or is not newer");
    }
    if (found.entry().versionState().getVersioned()) {
      call.exchange().setHeader(HEADER + "-version-id", found.entry().versionId());
    }
    object = found.open(Encryption.ofCopySource(request));
  }

  /** The bytes, to be stored anew. Their chunks are known, so they take no more space. */
  Content content(Optional<String> rangeHeader, Checksum.Algorithm algorithm) {
    ByteRange range = rangeHeader.map(this::range).orElse(new ByteRange(0, object.entry().size()));
    if (range.length() > MAX_MOVED_BYTES) {
      throw S3Error.badRequest(
          "a part copy, or a copy that changes key or checksum, takes at most 5 GiB; copy it in parts");
    }
    return Payload.unchecked(
        new Pieces(object.read(range.start(), range.length())), range.length(), algorithm);
  }

  static void sendResult(Call call, String root, Entry copy, ByteString customerKey) {
    ObjectHeaders.sendVersion(call.exchange(), copy);
    Encryption.describe(call.exchange(), customerKey);
    XmlOut xml =
        new XmlOut(root)
            .add("ETag", copy.etag())
            .add("LastModified", Texts.time(copy.modifiedMillis()));
    Checksums.addTo(xml, copy.digests());
    call.send(xml);
  }

  @Override
  public void close() {
    object.close();
  }

  private ByteRange range(String header) {
    Matcher ends = RANGE.matcher(header);
    if (!ends.matches()) {
      throw S3Error.badArgument(HEADER + "-range must be bytes=FIRST-LAST");
    }
    long first = Long.parseLong(ends.group(1));
    long last = Long.parseLong(ends.group(2));
    if (first > last || last >= object.entry().size()) {
      throw new S3Error(
          400,
          "InvalidRange",
          "the range does not lie within the source's " + object.entry().size() + " bytes");
    }
    return new ByteRange(first, last - first + 1);
  }

  private static ObjectStore.Name nameIn(String header) {
    int versionAt = header.lastIndexOf(VERSION);
    String path = Exchange.percentDecoded(versionAt < 0 ? header : header.substring(0, versionAt));
    String[] names = path.replaceFirst("^/", "").split("/", 2);
    if (names.length < 2 || names[1].isEmpty()) {
      throw S3Error.badArgument(HEADER + " must be BUCKET/KEY, percent-encoded");
    }
    return new ObjectStore.Name(
        names[0],
        names[1],
        versionAt < 0
            ? Optional.empty()
            : Optional.of(Call.versionId(header.substring(versionAt + VERSION.length()))));
  }

  private static final class Pieces implements Source {
    private final Iterator<ByteString> pieces;
    private ByteString rest = ByteString.EMPTY;

    Pieces(Iterator<ByteString> pieces) {
      this.pieces = pieces;
    }

    @Override
    public int read(byte[] buffer, int offset, int length, Duration patience) {
      if (rest.isEmpty()) {
        if (!pieces.hasNext()) {
          return -1;
        }
        rest = pieces.next();
      }
      int taken = Math.min(length, rest.size());
      rest.substring(0, taken).copyTo(buffer, offset);
      rest = rest.substring(taken);
      return taken;
    }
  }
}
