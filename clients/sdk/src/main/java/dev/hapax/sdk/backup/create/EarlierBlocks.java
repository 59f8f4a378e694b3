package dev.hapax.sdk.backup.create;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.backup.Block;
import dev.hapax.sdk.backup.tree.Trees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows a file's blocks in the parent snapshot, to guess where each new block's bytes were. */
final class EarlierBlocks {
  /** Blocks are remembered this far to each side, so the file's size does not bound memory. */
  private static final long REACH = 1L << 30;

  /** Content decides where a block ends, so an old end this near is probably the same one. */
  private static final int NEAR_BYTES = 64 * 1024;

  /** A block that the file has several times says nothing about the place. */
  private static final long REPEATED = -1;

  private final Supplier<@Nullable Block> rest;
  private final NavigableMap<Long, Block> byEnd = new TreeMap<>();
  private final Map<ByteString, Long> endsByHash = new HashMap<>();
  private long loadedTo;

  /** The distance from a place in the file to the same place in the parent's copy. */
  private long shift;

  /** The supplier gives the earlier blocks in order, and then null. */
  EarlierBlocks(Supplier<@Nullable Block> rest) {
    this.rest = rest;
  }

  /** Returns ranges of packs, without hashes. It must be called for each block in order. */
  List<Block> rangesFor(long position, int length, ByteString hash) {
    long start = position + shift;
    load(start);
    long sameEnd = endsByHash.getOrDefault(hash, REPEATED);
    long end = sameEnd == REPEATED ? endNear(start, start + length) : sameEnd;
    shift = end - (position + length);
    return rangesIn(sameEnd == REPEATED ? start : end - length, end);
  }

  private long endNear(long start, long expected) {
    return byEnd
        .subMap(Math.max(start + 1, expected - NEAR_BYTES), expected + NEAR_BYTES)
        .keySet()
        .stream()
        .min(Comparator.comparingLong(it -> Math.abs(it - expected)))
        .orElse(expected);
  }

  private List<Block> rangesIn(long start, long end) {
    List<Block> ranges = new ArrayList<>();
    for (Map.Entry<Long, Block> entry : byEnd.tailMap(start, false).entrySet()) {
      Block block = entry.getValue();
      long blockStart = entry.getKey() - block.getLength();
      if (blockStart >= end) {
        break;
      }
      long from = Math.max(start, blockStart);
      ranges.add(
          Block.newBuilder()
              .setPack(block.getPack())
              .setOffset(block.getOffset() + (int) (from - blockStart))
              .setLength(Math.min(end, entry.getKey()) - from)
              .build());
    }
    return ranges;
  }

  private void load(long around) {
    for (Block block; loadedTo < around + REACH && (block = rest.get()) != null; ) {
      loadedTo += block.getLength();
      if (!Trees.isHole(block)) {
        byEnd.put(loadedTo, block);
        endsByHash.merge(block.getHash(), loadedTo, (_, _) -> REPEATED);
      }
      while (!byEnd.isEmpty() && byEnd.firstKey() < around - REACH) {
        endsByHash.remove(byEnd.pollFirstEntry().getValue().getHash());
      }
    }
  }
}
