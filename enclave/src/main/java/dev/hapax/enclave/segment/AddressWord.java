package dev.hapax.enclave.segment;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;

/**
 * Up to 64 chunks of one segment, as a mark set holds them. The key is 53 bits of the segment's id
 * and the ordinal's upper ten bits, and a page counts as chunk 0. Two ids that share those bits
 * keep each other's chunks, which wastes space but loses nothing.
 */
public record AddressWord(long key, long bits) {
  private static final int ORDINAL_BITS = 10;
  private static final int POINT_BITS = Long.numberOfTrailingZeros(Limits.MARK_SET_END);

  public static AddressWord of(Address address) {
    return of(address.segmentId(), address.ordinal());
  }

  public static AddressWord ofPage(ByteString pageId) {
    Refusal.require(pageId.size() == Limits.ID_BYTES, "an id has 16 bytes");
    return of(pageId, 0);
  }

  /** Returns where a key's segment lies between 0 and {@link Limits#MARK_SET_END}. */
  public static long pointOf(long key) {
    return key >>> ORDINAL_BITS;
  }

  /** Uses the id's second half, since a page's first byte chose its shard. */
  private static AddressWord of(ByteString segmentId, int ordinal) {
    long point =
        segmentId.substring(Long.BYTES).asReadOnlyByteBuffer().getLong()
            >>> (Long.SIZE - POINT_BITS);
    return new AddressWord(
        (point << ORDINAL_BITS) | (ordinal / Long.SIZE), 1L << (ordinal % Long.SIZE));
  }
}
