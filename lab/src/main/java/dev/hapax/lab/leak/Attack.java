package dev.hapax.lab.leak;

import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntUnaryOperator;

/** A guess at the chunk behind each tag, from the tags that were seen and a known version. */
public final class Attack {
  /** The locality attack starts from this many of the most frequent tags. */
  private static final int SEEDS = 5;

  private static final int NO_GUESS = -1;

  private final int[] guesses;
  private final IntArrayFIFOQueue unexplored = new IntArrayFIFOQueue();

  private Attack(FrequencyTable seen) {
    guesses = new int[seen.items()];
    Arrays.fill(guesses, NO_GUESS);
  }

  /** Takes the n-th most frequent tag for the n-th most frequent chunk. */
  public static Attack byFrequency(FrequencyTable seen, FrequencyTable known) {
    var attack = new Attack(seen);
    attack.match(seen.ranking(), known.ranking(), Integer.MAX_VALUE);
    return attack;
  }

  /**
   * Li, Qin, Lee and Zhang (DSN 2017): a chunk keeps its neighbours from version to version, so
   * each guess leads to more, by matching the ranks of its neighbours.
   */
  public static Attack byLocality(FrequencyTable seen, FrequencyTable known) {
    var attack = new Attack(seen);
    attack.match(seen.ranking(), known.ranking(), SEEDS);
    while (!attack.unexplored.isEmpty()) {
      int tag = attack.unexplored.dequeueInt();
      for (FrequencyTable.Side side : FrequencyTable.Side.values()) {
        attack.match(
            seen.neighbours(tag, side),
            known.neighbours(attack.guesses[tag], side),
            FrequencyTable.NEIGHBOURS);
      }
    }
    return attack;
  }

  /** Counts the wanted chunks that were guessed correctly, under any of their tags. */
  public int recovered(IntUnaryOperator chunkOfTag, BitSet wanted) {
    var right = new BitSet();
    for (int tag = 0; tag < guesses.length; tag++) {
      if (guesses[tag] == chunkOfTag.applyAsInt(tag)) {
        right.set(guesses[tag]);
      }
    }
    right.and(wanted);
    return right.cardinality();
  }

  /** A tag keeps its first guess. */
  private void match(int[] tags, int[] chunks, int most) {
    for (int rank = 0; rank < Math.min(most, Math.min(tags.length, chunks.length)); rank++) {
      if (guesses[tags[rank]] == NO_GUESS) {
        guesses[tags[rank]] = chunks[rank];
        unexplored.enqueue(tags[rank]);
      }
    }
  }
}
