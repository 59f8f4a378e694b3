package dev.hapax.lab.leak;

import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * What an attacker counts in a sequence of chunks or of tags: how often each occurs, and beside
 * which others. Both are numbered in stream order, so breaking ties by number would hand over the
 * answer. Each tally breaks them by a shuffle of its own.
 */
public final class FrequencyTable {
  enum Side {
    LEFT,
    RIGHT
  }

  /** The attack matches this many of the most frequent neighbours on each side. */
  static final int NEIGHBOURS = 30;

  /**
   * The neighbours of an item with this many occurrences are cached, since ranking them is slow.
   */
  private static final int MIN_CACHED_OCCURRENCES = 256;

  private final int[] sequence;
  private final int[] shuffled;
  private final int[] placeInShuffle;

  /** The positions of item i in the sequence are positions[starts[i]] to before starts[i + 1]. */
  private final int[] starts;

  private final int[] positions;
  private final int[] ranking;
  private final Int2ObjectOpenHashMap<int[]> cachedNeighbours = new Int2ObjectOpenHashMap<>();

  /** The sequence holds numbers below {@code items}. */
  public FrequencyTable(int[] sequence, int items, RandomGenerator random) {
    this.sequence = sequence;
    shuffled = IntArrays.shuffle(IntStream.range(0, items).toArray(), Random.from(random));
    placeInShuffle = new int[items];
    starts = new int[items + 1];
    for (int item : sequence) {
      starts[item + 1]++;
    }
    var counted = new LongArrayList();
    for (int place = 0; place < items; place++) {
      placeInShuffle[shuffled[place]] = place;
      if (starts[shuffled[place] + 1] > 0) {
        counted.add(entry(starts[shuffled[place] + 1], place));
      }
    }
    ranking = ranked(counted, items);
    for (int item = 0; item < items; item++) {
      starts[item + 1] += starts[item];
    }
    positions = new int[sequence.length];
    int[] next = starts.clone();
    for (int at = 0; at < sequence.length; at++) {
      positions[next[sequence[at]]++] = at;
    }
  }

  int items() {
    return shuffled.length;
  }

  /** Returns the items that occur, most frequent first. */
  int[] ranking() {
    return ranking;
  }

  /** Returns the item's neighbours on one side, most frequent first. */
  int[] neighbours(int item, Side side) {
    if (starts[item + 1] - starts[item] < MIN_CACHED_OCCURRENCES) {
      return rankNeighbours(item, side);
    }
    return cachedNeighbours.computeIfAbsent(
        side == Side.LEFT ? item : ~item, _ -> rankNeighbours(item, side));
  }

  private int[] rankNeighbours(int item, Side side) {
    int[] places = new int[starts[item + 1] - starts[item]];
    int found = 0;
    for (int i = starts[item]; i < starts[item + 1]; i++) {
      int at = positions[i] + (side == Side.LEFT ? -1 : 1);
      if (at >= 0 && at < sequence.length) {
        places[found++] = placeInShuffle[sequence[at]];
      }
    }
    Arrays.sort(places, 0, found);
    var counted = new LongArrayList(found);
    for (int from = 0, to = 0; from < found; from = to) {
      while (to < found && places[to] == places[from]) {
        to++;
      }
      counted.add(entry(to - from, places[from]));
    }
    return ranked(counted, NEIGHBOURS);
  }

  /** Sorts by falling count, and then by place. */
  private static long entry(int count, int place) {
    return (long) -count << Integer.SIZE | place;
  }

  private int[] ranked(LongArrayList entries, int most) {
    Arrays.sort(entries.elements(), 0, entries.size());
    int[] items = new int[Math.min(most, entries.size())];
    Arrays.setAll(items, rank -> shuffled[(int) entries.getLong(rank)]);
    return items;
  }
}
