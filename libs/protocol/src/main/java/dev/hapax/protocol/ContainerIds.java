package dev.hapax.protocol;

import com.google.protobuf.ByteString;

/**
 * A container's id has its shard, five bytes of the generation that its writer had seen, and ten
 * random bytes. Because the id has the generation, a shard needs only one number, its floor, to
 * condemn every unregistered container of an older generation.
 */
public final class ContainerIds {
  private static final int GENERATION_BYTES = 5;

  private ContainerIds() {}

  public static ByteString draw(int shard, long generation) {
    return Bytes.wrap(new byte[] {(byte) shard})
        .concat(Bytes.of(generation).substring(Long.BYTES - GENERATION_BYTES))
        .concat(Bytes.random(Limits.ID_BYTES - 1 - GENERATION_BYTES));
  }

  public static int shardOf(ByteString id) {
    return Byte.toUnsignedInt(id.byteAt(0));
  }

  public static long generationOf(ByteString id) {
    Refusal.require(id.size() == Limits.ID_BYTES, "an id has 16 bytes");
    return id.substring(1).asReadOnlyByteBuffer().getLong()
        >>> (Byte.SIZE * (Long.BYTES - GENERATION_BYTES));
  }
}
