package dev.hapax.mount.format;

import dev.hapax.protocol.Refusal;
import java.util.Arrays;

/**
 * Where things lie in a backing file: segments, each a metadata block and then its data blocks. A
 * metadata block has 124 slots for keys, of which the paper's R are reserved for old ones.
 */
public record Layout(int reservedSlots) {
  public static final int BLOCK = 4096;
  static final int SLOTS = 124;

  /** With as many old keys as blocks, any change to a segment takes one round. */
  public static final int MAX_RESERVED_SLOTS = SLOTS / 2;

  private static final byte[] ZEROS = new byte[BLOCK];

  public Layout {
    Refusal.require(
        reservedSlots >= 1 && reservedSlots <= MAX_RESERVED_SLOTS,
        "there are 1 to " + MAX_RESERVED_SLOTS + " reserved slots");
  }

  public static boolean isZeros(byte[] bytes, int at, int length) {
    for (int done = 0; done < length; done += BLOCK) {
      int piece = Math.min(BLOCK, length - done);
      if (!Arrays.equals(bytes, at + done, at + done + piece, ZEROS, 0, piece)) {
        return false;
      }
    }
    return true;
  }

  static long blocksIn(long bytes) {
    return Math.ceilDiv(bytes, BLOCK);
  }

  int blocksPerSegment() {
    return SLOTS - reservedSlots;
  }

  long segmentOf(long block) {
    return block / blocksPerSegment();
  }

  int slotOf(long block) {
    return (int) (block % blocksPerSegment());
  }

  long firstBlockOf(long segment) {
    return segment * blocksPerSegment();
  }

  /** Returns the last segment of a file of this size. An empty file has segment 0. */
  long lastSegmentOf(long bytes) {
    return segmentOf(Math.max(0, blocksIn(bytes) - 1));
  }

  long metadataAt(long segment) {
    return segment * (blocksPerSegment() + 1) * BLOCK;
  }

  long blockAt(long block) {
    return metadataAt(segmentOf(block)) + (slotOf(block) + 1L) * BLOCK;
  }

  /** Returns the largest size that the backing file of a file of this size can have. */
  long backingBytesFor(long bytes) {
    return bytes == 0 ? BLOCK : blockAt(blocksIn(bytes) - 1) + BLOCK;
  }
}
