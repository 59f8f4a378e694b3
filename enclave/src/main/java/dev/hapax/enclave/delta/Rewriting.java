package dev.hapax.enclave.delta;

import dev.hapax.enclave.read.Range;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Keeps a long series of versions from decaying. A version inherits its parent's extents, so now
 * and then its chunks must be stored whole again. That is done by whole regions of a window, since
 * the old segments then fall out of use together, and a read decrypts little that it does not need.
 */
final class Rewriting {
  private static final int REGIONS = 32;

  /** A region's deltas may copy from one chunk each, and from this many more between them. */
  private static final int MAX_FURTHER_CHUNKS = 64;

  /** Rewriting in turn may cost one byte for this many bytes of changed chunks. */
  private static final int CHANGED_PER_REWRITTEN = 16;

  private Rewriting() {}

  /** Returns the deltas to keep, in order. */
  static List<Delta> keep(List<Delta> deltas, Range window, long changedBytes) {
    long regionBytes = Math.ceilDiv(window.length(), REGIONS);
    // Data that changes all over would reach the limit everywhere at once. So each of its versions
    // rewrites a region, and none has to pay for all of them.
    long turn = nextInTurn(deltas, window, regionBytes);
    Predicate<Delta> isInTurn =
        it -> positionOf(it) >= turn && it.piece().end() <= turn + regionBytes;
    long turnBytes = deltas.stream().filter(isInTurn).mapToLong(it -> it.piece().length()).sum();
    boolean isAffordable = turnBytes * CHANGED_PER_REWRITTEN <= changedBytes;
    return deltas.stream()
        .filter(it -> !(isAffordable && isInTurn.test(it)))
        .collect(
            Collectors.groupingBy(
                it -> (positionOf(it) - window.start()) / regionBytes,
                TreeMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .filter(it -> chunksIn(it) <= it.size() + MAX_FURTHER_CHUNKS)
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Each turn should begin where the last one ended, since a gap would keep a whole segment in use.
   * That is where the number of extents rises most steeply.
   */
  private static long nextInTurn(List<Delta> deltas, Range window, long regionBytes) {
    long[] positions = deltas.stream().mapToLong(Rewriting::positionOf).toArray();
    long[] sums = new long[positions.length + 1];
    for (int i = 0; i < positions.length; i++) {
      sums[i + 1] = sums[i] + deltas.get(i).instructions().size();
    }
    // The turns wrap around, so the window's end counts as lying before its start.
    LongUnaryOperator before =
        position -> {
          long laps = position < window.start() ? 1 : 0;
          int found = Arrays.binarySearch(positions, position + laps * window.length());
          return sums[found < 0 ? -found - 1 : found] - laps * sums[positions.length];
        };
    return Arrays.stream(positions)
        .boxed()
        .max(
            Comparator.comparingLong(it ->
                before.applyAsLong(it + regionBytes)
                    - 2 * before.applyAsLong(it)
                    + before.applyAsLong(it - regionBytes)))
        .orElse(0L);
  }

  private static long positionOf(Delta delta) {
    return delta.piece().position();
  }

  private static long chunksIn(List<Delta> region) {
    return region.stream().flatMap(Delta::sources).distinct().count();
  }
}
