package dev.hapax.s3.object;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.recipe.PartVersion;
import dev.hapax.s3.body.Checksums;
import dev.hapax.s3.body.Hasher;
import dev.hapax.s3.call.Call;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.UploadStore;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlIn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Holds a completion's list of parts to those that are stored, and works out the object's hashes.
 */
final class Completion {
  /** This holds 10,000 parts with their checksums. */
  private static final int MAX_XML_BYTES = 4 << 20;

  private static final long MIN_PART_BYTES = 5 << 20;

  private final S3Request request;
  private final SortedMap<Integer, XmlIn> listed = new TreeMap<>();

  Completion(Call call) {
    request = call.request();
    // Here the checksum headers speak of the object, and not of the body.
    Fields ofBody =
        Fields.of(request.get("content-md5").map(it -> Map.of("content-md5", it)).orElse(Map.of()));
    for (XmlIn part :
        XmlIn.parse(
                call.body(ofBody, MAX_XML_BYTES),
                "CompleteMultipartUpload",
                "CompletedMultipartUpload")
            .withOnly("Part")
            .children()) {
      long number = part.required("PartNumber").number();
      if (number < 1 || number > Limits.MAX_PARTS) {
        throw invalidPart(number, "is not from 1 to " + Limits.MAX_PARTS);
      }
      if (!listed.isEmpty() && number <= listed.lastKey()) {
        throw new S3Error(400, "InvalidPartOrder", "parts are listed once each, in rising order");
      }
      listed.put((int) number, part);
    }
    if (listed.isEmpty()) {
      throw S3Error.badXml("an upload needs at least one part");
    }
  }

  Entry join(UploadStore.Upload upload, Conditions conditions) {
    SortedMap<Integer, Entry> stored = upload.parts(0, Limits.MAX_PARTS);
    Checksum kind = upload.checksum();
    List<PartVersion> versions = new ArrayList<>();
    List<Digests> digests = new ArrayList<>();
    PartTable.Builder table = PartTable.newBuilder();
    listed.forEach((number, asked) -> {
      Entry part = checked(number, asked, Optional.ofNullable(stored.get(number)));
      versions.add(PartVersion.newBuilder().setNumber(number).setVersion(part.version()).build());
      digests.add(part.digests());
      table.addSizes(part.size());
    });
    Checksum whole = kind.getAlgorithm() == Checksum.Algorithm.NONE ? kindToCheck(digests) : kind;
    if (whole.getAlgorithm() != Checksum.Algorithm.NONE) {
      if (!digests.stream()
          .allMatch(it -> it.getChecksum().getAlgorithm() == whole.getAlgorithm())) {
        throw new S3Error(
            400,
            "InvalidPart",
            "a part was stored without a " + whole.getAlgorithm() + " checksum");
      }
      table.setChecksums(
          ByteString.copyFrom(digests.stream().map(it -> it.getChecksum().getValue()).toList()));
    }
    Digests.Builder object =
        Digests.newBuilder()
            .setParts(listed.size())
            .setChecksum(Checksums.joined(whole, table.build()));
    if (digests.stream().noneMatch(it -> it.getMd5().isEmpty())) {
      object.setMd5(
          Hasher.md5().of(ByteString.copyFrom(digests.stream().map(Digests::getMd5).toList())));
    }
    requireAnnounced(object.build(), table.getSizesList().stream().mapToLong(it -> it).sum());
    return upload.complete(versions, object.build(), table.build(), conditions);
  }

  private Entry checked(int number, XmlIn asked, Optional<Entry> stored) {
    Entry part =
        stored
            .filter(it -> it.hasEtag(asked.required("ETag").text()))
            .orElseThrow(() -> invalidPart(number, "is missing, or has another ETag"));
    for (Checksum.Algorithm algorithm : Checksums.ALL) {
      Optional<String> checksum =
          asked.textOf(Checksums.element(algorithm)).filter(it -> !it.isEmpty());
      if (checksum.filter(it -> !it.equals(Checksums.text(part.digests()))).isPresent()) {
        throw invalidPart(number, "has another checksum");
      }
    }
    if (part.size() < MIN_PART_BYTES && number != listed.lastKey()) {
      throw new S3Error(
          400, "EntityTooSmall", "part " + number + " has under 5 MiB, and is not the last");
    }
    return part;
  }

  /** A checksum may come only now, if the parts have brought theirs all the same. */
  private Checksum kindToCheck(List<Digests> parts) {
    Checksum.Algorithm algorithm = Checksums.givenIn(request).orElse(Checksum.Algorithm.NONE);
    boolean composite =
        request
            .get(Checksums.header(algorithm))
            .filter(it -> it.endsWith("-" + parts.size()))
            .isPresent();
    boolean isHash = algorithm == Checksum.Algorithm.SHA1 || algorithm == Checksum.Algorithm.SHA256;
    return Checksum.newBuilder().setAlgorithm(algorithm).setComposite(composite || isHash).build();
  }

  private void requireAnnounced(Digests object, long size) {
    Checksum checksum = object.getChecksum();
    Optional<String> announced =
        Checksums.givenIn(request).map(Checksums::header).flatMap(request::get);
    if (announced
            .filter(it ->
                !it.equals(Checksums.text(object)) && !it.equals(Texts.base64(checksum.getValue())))
            .isPresent()
        || request
            .get(Checksums.PREFIX + "type")
            .filter(it -> !it.equals(Checksums.type(checksum)))
            .isPresent()) {
      throw new S3Error(400, "BadDigest", "the parts do not add up to the checksum announced");
    }
    if (request
        .get("x-amz-mp-object-size")
        .filter(it -> !it.equals(Long.toString(size)))
        .isPresent()) {
      throw S3Error.badRequest(
          "the parts add up to " + size + " bytes, and not to the size announced");
    }
  }

  private static S3Error invalidPart(long number, String why) {
    return new S3Error(400, "InvalidPart", "part " + number + " " + why);
  }
}
