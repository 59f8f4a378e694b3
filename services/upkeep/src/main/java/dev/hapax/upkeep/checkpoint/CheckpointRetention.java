package dev.hapax.upkeep.checkpoint;

import dev.hapax.cluster.ClusterClock;
import dev.hapax.protocol.catalog.Checkpoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Says which checkpoints stay when a new one is written.
 *
 * @param older newest first
 * @param inheritedUpTo the numbers up to this one are from before a restore
 */
record CheckpointRetention(Checkpoint newest, List<Checkpoint> older, long inheritedUpTo) {
  /** This is ten days' worth at one every 15 minutes. Each new checkpoint reads all their files. */
  private static final int MAX_WITHIN_GRACE = 1000;

  /** Checkpoints past the grace period only wait for the next cycle, which drops them. */
  private static final int MAX_PAST_GRACE = 7;

  /** A cycle keeps only the checkpoints that the grace period needs. */
  List<Checkpoint> forCycle(Duration grace) {
    return thinned(older.subList(0, countWithin(grace)), MAX_WITHIN_GRACE);
  }

  List<Checkpoint> betweenCycles(Duration grace) {
    List<Checkpoint> kept = forCycle(grace);
    kept.addAll(thinned(older.subList(countWithin(grace), older.size()), MAX_PAST_GRACE));
    return kept;
  }

  /**
   * What only one checkpoint holds may have been deleted just before its successor was taken. So a
   * checkpoint's grace period starts with its successor, however old it is itself.
   */
  private int countWithin(Duration grace) {
    long since = newest.getSteadyMillis() - grace.plus(ClusterClock.MAX_LEAD).toMillis();
    long successorMillis = newest.getSteadyMillis();
    int count = 0;
    while (!grace.isZero() && count < older.size() && successorMillis > since) {
      Checkpoint checkpoint = older.get(count++);
      // A restore may have brought back any of the earlier cluster's checkpoints, so they all count
      // from the first checkpoint after it. So do those that have no steady time.
      if (checkpoint.getNumber() > inheritedUpTo && checkpoint.getSteadyMillis() != 0) {
        successorMillis = checkpoint.getSteadyMillis();
      }
    }
    return count;
  }

  /** Drops the checkpoints whose neighbours lie closest for their age, so older gaps are wider. */
  private List<Checkpoint> thinned(List<Checkpoint> newestFirst, int limit) {
    List<Checkpoint> kept = new ArrayList<>(newestFirst);
    ToDoubleFunction<Integer> gap =
        at ->
            (kept.get(at - 1).getTakenMillis() - kept.get(at + 1).getTakenMillis())
                / (1.0
                    + (double) Math.abs(newest.getTakenMillis() - kept.get(at).getTakenMillis()));
    while (kept.size() > limit) {
      kept.remove(
          (int)
              IntStream.range(1, kept.size() - 1)
                  .boxed()
                  .min(Comparator.comparingDouble(gap))
                  .orElseThrow());
    }
    return kept;
  }
}
