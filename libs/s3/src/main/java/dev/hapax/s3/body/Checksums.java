package dev.hapax.s3.body;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.Checksum.Algorithm;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.XmlOut;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** S3's checksums: their names, their text, and those of objects that are joined from parts. */
public final class Checksums {
  public static final String PREFIX = "x-amz-checksum-";
  public static final List<Algorithm> ALL =
      List.of(
          Algorithm.CRC32, Algorithm.CRC32C, Algorithm.CRC64NVME, Algorithm.SHA1, Algorithm.SHA256);

  private static final Set<String> NO_VALUES =
      Set.of(PREFIX + "algorithm", PREFIX + "mode", PREFIX + "type");

  private Checksums() {}

  public static Algorithm named(String name) {
    return ALL.stream()
        .filter(it -> it.name().equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElseThrow(() -> S3Error.notImplemented("checksums other than " + ALL));
  }

  /** The algorithm that the fields have a value for. */
  public static Optional<Algorithm> givenIn(Fields fields) {
    List<Algorithm> given =
        fields.names().stream()
            .filter(name -> name.startsWith(PREFIX) && !NO_VALUES.contains(name))
            .map(name -> named(name.substring(PREFIX.length())))
            .toList();
    if (given.size() > 1) {
      throw S3Error.badRequest("a request has at most one checksum");
    }
    return given.stream().findFirst();
  }

  public static String header(Algorithm algorithm) {
    return PREFIX + S3Request.lower(algorithm.name());
  }

  public static String element(Algorithm algorithm) {
    return "Checksum" + algorithm.name();
  }

  public static String type(Checksum checksum) {
    return checksum.getComposite() ? "COMPOSITE" : "FULL_OBJECT";
  }

  public static boolean hasValue(Digests digests) {
    return !digests.getChecksum().getValue().isEmpty();
  }

  public static String text(Digests digests) {
    Checksum checksum = digests.getChecksum();
    return Texts.base64(checksum.getValue())
        + (checksum.getComposite() ? "-" + digests.getParts() : "");
  }

  public static void addTo(XmlOut xml, Digests digests) {
    xml.addIf(hasValue(digests), element(digests.getChecksum().getAlgorithm()), text(digests));
  }

  public static void addTo(Exchange exchange, Digests digests) {
    if (hasValue(digests)) {
      exchange.setHeader(header(digests.getChecksum().getAlgorithm()), text(digests));
      exchange.setHeader(PREFIX + "type", type(digests.getChecksum()));
    }
  }

  /** The kind of checksum that the start of a multipart upload asks for. */
  public static Checksum askedFor(Fields fields) {
    Algorithm algorithm =
        fields.get(PREFIX + "algorithm").map(Checksums::named).orElse(Algorithm.NONE);
    boolean canBeComposite = algorithm != Algorithm.NONE && algorithm != Algorithm.CRC64NVME;
    Checksum.Builder kind =
        Checksum.newBuilder().setAlgorithm(algorithm).setComposite(canBeComposite);
    Optional<String> type = fields.get(PREFIX + "type");
    if (type.equals(Optional.of("FULL_OBJECT")) && crcOf(algorithm).isPresent()) {
      kind.setComposite(false);
    } else if (type.isPresent() && !(type.get().equals("COMPOSITE") && canBeComposite)) {
      throw S3Error.badRequest("only a CRC can be FULL_OBJECT, and CRC64NVME cannot be COMPOSITE");
    }
    return kind.build();
  }

  public static Checksum joined(Checksum kind, PartTable parts) {
    if (kind.getAlgorithm() == Algorithm.NONE || kind.getComposite()) {
      return kind.toBuilder()
          .setValue(Hasher.of(kind.getAlgorithm()).of(parts.getChecksums()))
          .build();
    }
    Crc crc = crcOf(kind.getAlgorithm()).orElseThrow();
    long whole = 0;
    for (int i = 0; i < parts.getSizesCount(); i++) {
      whole =
          crc.join(
              whole,
              new BigInteger(1, ofPart(parts, i).toByteArray()).longValue(),
              parts.getSizes(i));
    }
    return kind.toBuilder().setValue(crc.encode(whole)).build();
  }

  /** Counted from 0. Empty if the parts have none. */
  public static ByteString ofPart(PartTable parts, int index) {
    int length = parts.getChecksums().size() / parts.getSizesCount();
    return parts.getChecksums().substring(index * length, (index + 1) * length);
  }

  static Optional<Crc> crcOf(Algorithm algorithm) {
    return Optional.ofNullable(
        Map.of(
                Algorithm.CRC32,
                Crc.OF_32,
                Algorithm.CRC32C,
                Crc.OF_32C,
                Algorithm.CRC64NVME,
                Crc.OF_64)
            .get(algorithm));
  }
}
