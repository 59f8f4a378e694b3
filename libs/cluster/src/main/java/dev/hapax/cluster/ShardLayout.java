package dev.hapax.cluster;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.jobs.Layout;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Which shard answers for which slot. A split multiplies the count, so each new shard takes its
 * slots from one parent.
 *
 * @param counts every count that the cluster has had, the one in use last
 * @param next the count that an unfinished split leads to, or 0
 */
public record ShardLayout(List<Integer> counts, int next) {
  /** The first count is for a cluster that has never been split, whose ledger has no layout. */
  public static ShardLayout of(Layout stored, int firstCount) {
    return new ShardLayout(
        stored.getCountsCount() == 0 ? List.of(firstCount) : List.copyOf(stored.getCountsList()),
        stored.getNext());
  }

  public Layout toStored() {
    return counts.size() == 1 && next == 0
        ? Layout.getDefaultInstance()
        : Layout.newBuilder().addAllCounts(counts).setNext(next).build();
  }

  public int count() {
    return counts.getLast();
  }

  /**
   * While new shards take writes but may still lack some of their parents' segments: the old count.
   */
  public OptionalInt former() {
    return next == count() ? OptionalInt.of(counts.get(counts.size() - 2)) : OptionalInt.empty();
  }

  /** The other shards whose containers this one may have inherited. */
  public List<Integer> ancestorsOf(int shard) {
    return counts.stream()
        .map(count -> Limits.shardOf(shard, count))
        .filter(it -> it != shard)
        .distinct()
        .toList();
  }

  /** The shards that may need a container of this writer, itself among them. */
  public List<Integer> descendantsOf(int writer) {
    return IntStream.range(0, count())
        .filter(it -> it == writer || ancestorsOf(it).contains(writer))
        .boxed()
        .toList();
  }

  /** Rises with each step of each split. */
  int progress() {
    return 3 * counts.size() + (next == 0 ? 0 : next == count() ? -1 : 1);
  }
}
