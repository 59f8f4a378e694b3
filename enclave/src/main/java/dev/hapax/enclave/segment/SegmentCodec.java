package dev.hapax.enclave.segment;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Sealer;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Format;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A segment's body: the number of chunks, their lengths and their bytes, packed and sealed. */
public final class SegmentCodec {
  /**
   * Of chunk bytes. With the lengths in front, an incompressible segment still fits in 256 KiB and
   * so needs little padding.
   */
  public static final int MAX_CHUNK_BYTES = 255 * 1024;

  private SegmentCodec() {}

  /** If apart, each chunk is compressed on its own, which takes about a third more space. */
  public static ByteString seal(
      ZoneKeys zone, ByteString segmentId, List<ByteBuffer> chunks, boolean apart) {
    int size = Short.BYTES;
    for (ByteBuffer chunk : chunks) {
      size += Integer.BYTES + chunk.remaining();
    }
    ByteBuffer plain = ByteBuffer.allocate(size).putShort((short) chunks.size());
    chunks.forEach(chunk -> plain.putInt(chunk.remaining()));
    chunks.forEach(chunk -> plain.put(chunk.duplicate()));
    byte[] packed =
        apart
            ? Packing.packApart(
                plain.array(),
                IntStream.concat(
                        IntStream.of(Short.BYTES + chunks.size() * Integer.BYTES),
                        chunks.stream().mapToInt(ByteBuffer::remaining))
                    .toArray())
            : Packing.pack(plain.array());
    int generation = zone.dataGeneration();
    return zone.dataKey(generation).sealer().seal(Format.SEGMENT, generation, packed, segmentId);
  }

  /** Returns the chunks by ordinal. */
  public static List<ByteBuffer> open(ZoneKeys zone, ByteString segmentId, ByteString body) {
    Sealer sealer = zone.dataKey(Sealer.generationOf(Format.SEGMENT, body)).sealer();
    ByteBuffer plain = Packing.unpack(sealer.open(Format.SEGMENT, body, segmentId));
    int count = Short.toUnsignedInt(plain.getShort());
    List<ByteBuffer> chunks = new ArrayList<>(count);
    int offset = Short.BYTES + count * Integer.BYTES;
    for (int i = 0; i < count; i++) {
      int length = plain.getInt();
      chunks.add(plain.slice(offset, length));
      offset += length;
    }
    return chunks;
  }
}
