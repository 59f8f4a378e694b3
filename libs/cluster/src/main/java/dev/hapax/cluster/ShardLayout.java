package dev.hapax.cluster;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.jobs.Layout;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * The shard counts, which decide the shard of each slot. A split multiplies the count, so each
 * child shard takes its slots from one parent.
 *
 * @param counts every count that the cluster has had, the one in use last
 * @param next the count that an unfinished split leads to, or 0
 */
public record ShardLayout(List<Integer> counts, int next) {
  /** {@code firstCount} applies if the cluster has never been split, and so stores no layout. */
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

  /** Returns the old count while child shards take writes but may lack their parents' segments. */
  public OptionalInt formerCount() {
    return next == count() ? OptionalInt.of(counts.get(counts.size() - 2)) : OptionalInt.empty();
  }

  /** Returns the other shards whose containers this shard may have inherited. */
  public List<Integer> ancestorsOf(int shard) {
    return counts.stream()
        .map(count -> Limits.shardOf(shard, count))
        .filter(it -> it != shard)
        .distinct()
        .toList();
  }

  /** Returns the shards that may need a container of this writer, including the writer. */
  public List<Integer> descendantsOf(int writer) {
    return IntStream.range(0, count())
        .filter(it -> it == writer || ancestorsOf(it).contains(writer))
        .boxed()
        .toList();
  }

  /** Returns a number that rises with each step of each split. */
  int progress() {
    return 3 * counts.size() + (next == 0 ? 0 : next == count() ? -1 : 1);
  }
}
