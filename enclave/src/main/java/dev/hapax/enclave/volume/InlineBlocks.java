package dev.hapax.enclave.volume;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.volume.InlineBlock;
import dev.hapax.protocol.volume.Run;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The few blocks that lie in a volume's root, and hide the tree's. Writing one takes no container.
 * The client makes room by writing them to the tree.
 */
final class InlineBlocks {
  private static final int BLOCK = VolumeLimits.BLOCK_BYTES;

  private final TreeMap<Long, InlineBlock> blocks = new TreeMap<>();

  InlineBlocks(Page root) {
    root.getInlineBlocksList().forEach(it -> blocks.put(it.getNumber(), it));
  }

  Collection<InlineBlock> all() {
    return blocks.values();
  }

  /** Returns the written bytes that the tree does not count. */
  long addedBytes() {
    return BLOCK * all().stream().filter(InlineBlock::getHidesZeros).count();
  }

  void remove(List<Run> runs) {
    runs.forEach(it -> within(it).clear());
  }

  /** The data, and the tree's extents that it hides, have an entry for each block of the runs. */
  void add(List<Run> runs, ByteString data, List<Extent> hidden) {
    Iterator<ByteString> bytes = Bytes.split(data, BLOCK).iterator();
    Iterator<Extent> extents = hidden.iterator();
    for (Run run : runs) {
      for (long number = run.getFirst(); number < endOf(run); number++) {
        blocks.put(
            number,
            InlineBlock.newBuilder()
                .setNumber(number)
                .setData(bytes.next())
                .setHidesZeros(extents.next().isZeros())
                .build());
      }
    }
    Refusal.require(
        blocks.size() <= VolumeLimits.MAX_INLINE_BLOCKS,
        "a volume has at most " + VolumeLimits.MAX_INLINE_BLOCKS + " inline blocks");
  }

  /** Returns the inline ones among the runs' blocks, by their position among those. */
  Map<Integer, ByteString> among(List<Run> runs) {
    Map<Integer, ByteString> found = new HashMap<>();
    long before = 0;
    for (Run run : runs) {
      for (InlineBlock block : within(run).values()) {
        found.put((int) (before + block.getNumber() - run.getFirst()), block.getData());
      }
      before += run.getCount();
    }
    return found;
  }

  /** Returns the tree's map, with the inline blocks shown as written. */
  List<Run> overlay(List<Run> map) {
    List<Run> shown = new ArrayList<>();
    for (Run run : map) {
      long from = run.getFirst();
      for (long number : run.getZeros() ? within(run).keySet() : List.<Long>of()) {
        shown.add(run.toBuilder().setFirst(from).setCount(number - from).build());
        shown.add(Run.newBuilder().setFirst(number).setCount(1).build());
        from = number + 1;
      }
      shown.add(run.toBuilder().setFirst(from).setCount(endOf(run) - from).build());
    }
    shown.removeIf(it -> it.getCount() == 0);
    return shown;
  }

  private SortedMap<Long, InlineBlock> within(Run run) {
    return blocks.subMap(run.getFirst(), endOf(run));
  }

  private static long endOf(Run run) {
    return run.getFirst() + run.getCount();
  }
}
