package dev.hapax.enclave.delta;

import dev.hapax.enclave.read.Range;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Keeps a long series of versions from decaying. A version inherits its parent's extents, so now
 * and then its chunks must be stored whole again. That is done by whole regions of a window, since
 * the old segments then fall out of use together, and a read decrypts little that it does not need.
 */
final class Rewriting {
  private static final int REGIONS = 64;

  /** A region's deltas may copy from one chunk each, and from this many more between them. */
  private static final int MAX_FURTHER_CHUNKS = 64;

  /** Rewriting in turn may cost one byte for this many bytes of changed chunks. */
  private static final int CHANGED_PER_REWRITTEN = 32;

  private Rewriting() {}

  /** Returns the deltas to keep, in order. */
  static List<Delta> keep(List<Delta> deltas, Range window, long changedBytes) {
    List<List<Delta>> regions =
        new ArrayList<>(
            deltas.stream()
                .collect(
                    Collectors.groupingBy(
                        it -> (it.piece().position() - window.start()) * REGIONS / window.length(),
                        TreeMap::new,
                        Collectors.toList()))
                .values());
    // Data that changes all over would reach the limits everywhere at once. So each of its versions
    // rewrites a region, and none has to pay for all of them.
    nextInTurn(regions)
        .filter(it -> bytesIn(it) * CHANGED_PER_REWRITTEN <= changedBytes)
        .ifPresent(List::clear);
    return regions.stream()
        .filter(it -> chunksIn(it) <= it.size() + MAX_FURTHER_CHUNKS)
        .flatMap(List::stream)
        .toList();
  }

  /**
   * A segment spans several regions, so neighbours should follow each other. The last turn was
   * probably just before the steepest rise in extents.
   */
  private static Optional<List<Delta>> nextInTurn(List<List<Delta>> regions) {
    int[] extents = regions.stream().mapToInt(Rewriting::extentsIn).toArray();
    return IntStream.range(0, extents.length)
        .boxed()
        .max(
            Comparator.comparingInt(
                it -> extents[it] - extents[Math.floorMod(it - 1, extents.length)]))
        .map(regions::get);
  }

  private static int extentsIn(List<Delta> region) {
    return region.stream().mapToInt(it -> it.instructions().size()).sum();
  }

  private static long bytesIn(List<Delta> region) {
    return region.stream().mapToLong(it -> it.piece().length()).sum();
  }

  private static long chunksIn(List<Delta> region) {
    return region.stream().flatMap(Delta::sources).distinct().count();
  }
}
