package dev.hapax.enclave.delta;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.read.PageWalk;
import dev.hapax.enclave.read.Range;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongConsumer;

/**
 * The rows in a range of each parent. A parent must be under the upload's own key: with a replaced
 * one, a former member could forge a parent out of guesses.
 */
final class ParentRows {
  /** This estimates a row's memory, here and in the alignment. */
  static final int ROW_BYTES = 400;

  private record Unloaded(int parent, PageWalk pages, Range range) {}

  private final LongConsumer hold;
  private final Deque<Unloaded> unloaded = new ArrayDeque<>();
  private final Map<Integer, NavigableMap<Long, Row>> byParent = new HashMap<>();
  private final Map<Address, Integer> usedBytes = new HashMap<>();

  /** The ranges are keyed by the parent's place in the list. */
  ParentRows(
      RecipeCodec codec, List<NamedRecipe> parents, Map<Integer, Range> ranges, LongConsumer hold) {
    this.hold = hold;
    for (int parent = 0; parent < parents.size(); parent++) {
      NamedRecipe named = parents.get(parent);
      Range wanted = ranges.get(parent);
      if (wanted != null && named.hasRecipe() && codec.isUnderCurrentKey(named.getRecipe())) {
        Header header = codec.decryptHeader(named.getName(), named.getRecipe());
        var root =
            new PageWalk.Node(codec.decryptRoot(named.getRecipe(), header), 0, header.getSize());
        hold.accept(root.heldBytes());
        Range range = wanted.within(new Range(0, header.getSize()));
        if (range.length() > 0) {
          unloaded.add(new Unloaded(parent, new PageWalk(codec, root, hold, _ -> {}), range));
        }
      }
    }
  }

  /** Returns the next page that is needed, whose body the next call brings. */
  Optional<SegmentRef> load(ByteString body) {
    for (ByteString supplied = body; !unloaded.isEmpty(); supplied = ByteString.EMPTY) {
      Unloaded next = unloaded.element();
      Range range = next.range();
      Optional<SegmentRef> needed =
          next.pages().gather(range.start(), range.end(), range.start(), supplied);
      if (needed.isPresent()) {
        return needed;
      }
      next.pages().leaves().forEach(leaf -> add(next.parent(), leaf, range));
      var _ = unloaded.remove();
    }
    return Optional.empty();
  }

  private void add(int parent, PageWalk.Node node, Range range) {
    NavigableMap<Long, Row> rows = byParent.computeIfAbsent(parent, _ -> new TreeMap<>());
    hold.accept((long) ROW_BYTES * node.leaf().rows());
    long position = node.start();
    for (int number = 0; number < node.leaf().rows(); number++) {
      Row row = node.leaf().row(number);
      for (Extent extent : row.delta()) {
        usedBytes.merge(extent.address(), extent.length(), Integer::sum);
      }
      // Only a tar's headers begin within a chunk, and no content is like them.
      boolean isContent = row.whole().offset() == 0;
      if (isContent && position < range.end() && position + row.length() > range.start()) {
        rows.put(position, row);
      }
      position += row.length();
    }
  }

  /** Returns the parent's rows that overlap the range, by their positions. */
  NavigableMap<Long, Row> in(int parent, Range range) {
    return overlapping(byParent.getOrDefault(parent, new TreeMap<>()), range);
  }

  static NavigableMap<Long, Row> overlapping(NavigableMap<Long, Row> rows, Range range) {
    Map.Entry<Long, Row> before = rows.lowerEntry(range.start());
    boolean reachesIn =
        before != null && before.getKey() + before.getValue().length() > range.start();
    return range.length() <= 0
        ? new TreeMap<>()
        : rows.subMap(reachesIn ? before.getKey() : range.start(), true, range.end(), false);
  }

  /** Returns whether the loaded leaves' deltas copy from the chunk, but less than half of it. */
  boolean usesLittleOf(Address chunk, int length) {
    return usedBytes.getOrDefault(chunk, length) < length / 2;
  }
}
