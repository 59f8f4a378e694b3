package dev.hapax.enclave.recipe;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.Extents;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** A run of an object's bytes that lies in one chunk. The checksum is their CRC-32C. */
public record Extent(Address address, int offset, int length, int checksum) {
  public static int checksumOf(ByteBuffer bytes) {
    var crc = new CRC32C();
    crc.update(bytes.duplicate());
    return (int) crc.getValue();
  }

  public static Extents toColumns(List<Extent> extents) {
    Map<ByteString, Integer> segments = new LinkedHashMap<>();
    Extents.Builder columns = Extents.newBuilder();
    ByteBuffer slots = ByteBuffer.allocate(extents.size());
    for (Extent extent : extents) {
      segments.putIfAbsent(extent.address.segmentId(), segments.size());
      slots.put((byte) extent.address.slot());
      columns
          .addSegments(requireNonNull(segments.get(extent.address.segmentId())))
          .addOrdinals(extent.address.ordinal())
          .addOffsets(extent.offset)
          .addLengths(extent.length)
          .addChecksums(extent.checksum);
    }
    return columns
        .setSegmentIds(ByteString.copyFrom(segments.keySet()))
        .setSlots(Bytes.wrap(slots.array()))
        .build();
  }

  /** The extent in one row of the columns. It does not keep their page in memory. */
  public static Extent at(Extents columns, int row) {
    int idAt = columns.getSegments(row) * Limits.ID_BYTES;
    var address =
        new Address(
            Byte.toUnsignedInt(columns.getSlots().byteAt(row)),
            Bytes.detach(columns.getSegmentIds().substring(idAt, idAt + Limits.ID_BYTES)),
            columns.getOrdinals(row));
    return new Extent(
        address, columns.getOffsets(row), columns.getLengths(row), columns.getChecksums(row));
  }
}
