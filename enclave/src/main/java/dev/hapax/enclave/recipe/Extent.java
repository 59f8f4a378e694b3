package dev.hapax.enclave.recipe;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Extents;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/** A run of an object's bytes that lies in one chunk, with their CRC-32C; or a run of zeros. */
public record Extent(Address address, int offset, int length, int checksum) {
  public static Extent zeros(int length) {
    return new Extent(Address.NONE, 0, length, 0);
  }

  public boolean isZeros() {
    return !address.exists();
  }

  /** Reports damage unless a chunk agrees with what an extent says of it. */
  public static void requireDescribed(boolean isDescribed) {
    if (!isDescribed) {
      throw Refusal.damaged("a chunk is not the one that its page describes");
    }
  }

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
      int segment = segments.computeIfAbsent(extent.address.segmentId(), _ -> segments.size());
      slots.put((byte) extent.address.slot());
      columns
          .addSegments(segment)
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

  /** Returns the chunks that the columns name, each once and grouped by segment. */
  public static List<Address> addressesIn(Extents columns) {
    long[] packed = new long[columns.getLengthsCount()];
    for (int row = 0; row < packed.length; row++) {
      packed[row] =
          ((long) columns.getSegments(row) << 48) | ((long) columns.getOrdinals(row) << 32) | row;
    }
    Arrays.sort(packed);
    List<Address> addresses = new ArrayList<>();
    for (int i = 0; i < packed.length; i++) {
      if (i == 0 || packed[i] >>> 32 != packed[i - 1] >>> 32) {
        Extent extent = at(columns, (int) packed[i]);
        if (!extent.isZeros()) {
          addresses.add(extent.address);
        }
      }
    }
    return addresses;
  }

  /** Returns the extent in one row. The result does not keep the page in memory. */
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
