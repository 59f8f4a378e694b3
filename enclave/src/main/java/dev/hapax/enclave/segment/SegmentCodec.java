package dev.hapax.enclave.segment;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.Packing;
import dev.hapax.crypto.Aead;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Format;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A segment's body: the number of chunks, their lengths and bytes, compressed and encrypted. */
public final class SegmentCodec {
  /** The limit on chunks and their lengths. An incompressible segment then pads to 256 KiB. */
  public static final int MAX_CHUNK_BYTES = 255 * 1024;

  /** Every segment fits in this size. */
  public static final int FULL_BYTES = Packing.paddedLength(Short.BYTES + MAX_CHUNK_BYTES);

  private SegmentCodec() {}

  /** Returns how much of {@link #MAX_CHUNK_BYTES} a chunk takes. */
  public static int roomFor(int chunkLength) {
    return Integer.BYTES + chunkLength;
  }

  /** Compressing each chunk {@code separately} takes about a third more space. */
  public static ByteString encrypt(
      ZoneKeys zone,
      ByteString segmentId,
      List<ByteBuffer> chunks,
      boolean separately,
      Padding padding) {
    List<ByteBuffer> plain = withLengths(chunks);
    int level = zone.storage().getCompressionLevel();
    byte[] packed =
        Packing.padded(
            separately ? Packing.packSeparately(plain, level) : Packing.pack(plain, level),
            padding::of);
    return encrypt(zone, segmentId, packed);
  }

  /**
   * Encrypts what is left of a sealed segment. The host can try any choice of chunks, and could
   * solve rounded sums for each chunk's size. So each chunk's size is rounded before the sum.
   *
   * @param limit a size that the host knows already, and that the result need not pass
   */
  static ByteString encryptThinned(
      ZoneKeys zone, ByteString segmentId, List<ByteBuffer> chunks, int limit) {
    List<ByteBuffer> plain = withLengths(chunks);

    int level = zone.storage().getCompressionLevel();
    int rounded = plain.getFirst().remaining() + Padding.SLACK;
    for (ByteBuffer chunk : chunks.stream().filter(ByteBuffer::hasRemaining).toList()) {
      int alone = Packing.payloadLength(Packing.packSeparately(List.of(chunk), level));
      rounded += Math.ceilDiv(alone, Padding.MIN_UNIT) * Padding.MIN_UNIT + Padding.SLACK;
    }
    int size = Math.min(Packing.paddedLength(rounded), limit);
    byte[] separately = Packing.packSeparately(plain, level);
    byte[] packed = separately.length <= size ? separately : Packing.pack(plain, level);
    return encrypt(
        zone, segmentId, Packing.padded(packed, _ -> packed.length <= size ? size : FULL_BYTES));
  }

  private static List<ByteBuffer> withLengths(List<ByteBuffer> chunks) {
    ByteBuffer lengths = ByteBuffer.allocate(Short.BYTES + chunks.size() * Integer.BYTES);
    lengths.putShort((short) chunks.size());
    chunks.forEach(chunk -> lengths.putInt(chunk.remaining()));
    List<ByteBuffer> plain = new ArrayList<>(List.of(lengths.flip()));
    plain.addAll(chunks);
    return plain;
  }

  /** Returns the same body under the latest data key. */
  static ByteString reencrypt(ZoneKeys zone, ByteString segmentId, ByteString body) {
    return encrypt(zone, segmentId, packedIn(zone, segmentId, body));
  }

  private static ByteString encrypt(ZoneKeys zone, ByteString segmentId, byte[] packed) {
    int keyVersion = zone.dataKeyVersion();
    return zone.dataKey(keyVersion).aead().encrypt(Format.SEGMENT, keyVersion, packed, segmentId);
  }

  /**
   * Pads exactly as an uncompressed body does, since two roundings would narrow the length down.
   */
  public static int contentBytes(List<ByteBuffer> chunks, Padding padding) {
    return padding.of(Short.BYTES + chunks.stream().mapToInt(it -> roomFor(it.remaining())).sum());
  }

  /** Returns the chunks by ordinal. */
  public static List<ByteBuffer> decrypt(ZoneKeys zone, ByteString segmentId, ByteString body) {
    return chunksIn(Packing.unpack(packedIn(zone, segmentId, body)));
  }

  /** The chunks may lie in the buffer, which must have {@link #FULL_BYTES}. */
  public static List<ByteBuffer> decrypt(
      ZoneKeys zone, ByteString segmentId, ByteString body, byte[] buffer) {
    return chunksIn(Packing.unpack(packedIn(zone, segmentId, body), _ -> buffer));
  }

  private static List<ByteBuffer> chunksIn(ByteBuffer plain) {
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

  private static byte[] packedIn(ZoneKeys zone, ByteString segmentId, ByteString body) {
    Aead aead = zone.dataKey(Aead.keyVersionOf(Format.SEGMENT, body)).aead();
    return aead.decrypt(Format.SEGMENT, body, segmentId);
  }
}
