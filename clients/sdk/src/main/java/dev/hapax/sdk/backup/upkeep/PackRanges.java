package dev.hapax.sdk.backup.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Block;
import dev.hapax.sdk.backup.store.PackFormat;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Ranges of packs. Adjacent ranges are joined, so a fully marked pack takes one range. */
final class PackRanges {
  /** Maps each pack to its ranges, from start to end. */
  private final Map<ByteString, NavigableMap<Integer, Integer>> byPack = new HashMap<>();

  private final Set<ByteString> packsOfNodes = new HashSet<>();

  /** Adds the block's range, with its header and padding. */
  void add(Block block, PackFormat format) {
    NavigableMap<Integer, Integer> ranges = byPack.get(block.getPack());
    if (ranges == null) {
      ByteString pack = Bytes.detach(block.getPack());
      ranges = new TreeMap<>();
      byPack.put(pack, ranges);
      if (format == PackFormat.NODES) {
        packsOfNodes.add(pack);
      }
    }
    int start =
        Math.clamp((long) block.getOffset() - format.bytesBefore(), 0, PackFormat.CONTENT.maxBytes);
    int end = start + format.bytesFor(Math.clamp(block.getLength(), 0, PackFormat.MAX_BLOCK_BYTES));
    Map.Entry<Integer, Integer> before = ranges.floorEntry(start);
    if (before != null && before.getValue() >= start) {
      start = before.getKey();
    }
    for (var next = ranges.ceilingEntry(start);
        next != null && next.getKey() <= end;
        next = ranges.ceilingEntry(start)) {
      end = Math.max(end, next.getValue());
      ranges.remove(next.getKey());
    }
    ranges.put(start, end);
  }

  boolean contains(Block block) {
    Map.Entry<Integer, Integer> range = rangesOf(block.getPack()).floorEntry(block.getOffset());
    return range != null && block.getOffset() + block.getLength() <= range.getValue();
  }

  Set<ByteString> packs() {
    return byPack.keySet();
  }

  PackFormat formatOf(ByteString pack) {
    return packsOfNodes.contains(pack) ? PackFormat.NODES : PackFormat.CONTENT;
  }

  /** Returns a map from each range's start to its end. */
  NavigableMap<Integer, Integer> rangesOf(ByteString pack) {
    return byPack.getOrDefault(pack, Collections.emptyNavigableMap());
  }
}
