package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.random.RandomGenerator;

/** The state of {@link TunedPolicy}. */
final class TunedCounters implements PrivacyPolicy.Counters {
  /** t is solved again after this many writes, and more often at first. */
  private static final int WRITES_PER_SOLVING = 1024;

  /** Some writes are always spread, so that a write may go to any copy. */
  private static final int LEAST_SPREAD_PERCENT = 10;

  // These are positions in {@link #figures}, which last for the whole epoch.
  private static final int WRITES = 0;
  private static final int THRESHOLD = 1;
  private static final int EXTRA_COPIES_ALLOWED = 2;
  private static final int EXTRA_COPIES_MADE = 3;
  private static final int EXTRA_COPIES_BEFORE_CLEARING = 4;
  private static final int WRITES_AT_SAMPLE = 5;
  private static final int THRESHOLD_AT_SAMPLE = 6;
  private static final int SPREAD_PERCENT = 7;
  private static final int FIGURE_BYTES = 8 * Long.BYTES;

  private final double blowup;
  private final int width;
  private final RandomGenerator random;
  private final LongBuffer figures;
  private final DistinctCount distinct;

  /** Holds the three tables below. */
  private final ByteBuffer clearable;

  private final Frequencies frequencies;
  private final CountMinSketch sketch;

  /** Counts each chunk's extra copies exactly, since a collision would make unrecorded copies. */
  private final CountTable extraCopies;

  TunedCounters(ByteBuffer memory, double blowup, int width, RandomGenerator random) {
    this.blowup = blowup;
    this.width = width;
    this.random = random;
    figures = TableBytes.take(memory, FIGURE_BYTES).asLongBuffer();
    distinct = new DistinctCount(memory);
    clearable = memory.slice();
    frequencies = new Frequencies(memory);
    sketch = new CountMinSketch(memory, width);
    extraCopies = new CountTable(memory, splitChunks(blowup, width));
  }

  static long bytesFor(double blowup, int width) {
    return FIGURE_BYTES
        + DistinctCount.BYTES
        + Frequencies.BYTES
        + CountMinSketch.bytesFor(width)
        + CountTable.bytesFor(splitChunks(blowup, width));
  }

  @Override
  public int copyFor(ByteString fingerprint) {
    if (CountedAtSource.isFlagged(fingerprint)) {
      return 0;
    }
    if (frequencies.chunks() >= width
        || extraCopies.room() == 0
        || sketch.highest() == Integer.MAX_VALUE) {
      clear();
    }
    int count = sketch.add(fingerprint);
    frequencies.reached(count);
    distinct.add(fingerprint);
    long writes = raise(WRITES);
    if (writes % Math.min(WRITES_PER_SOLVING, Math.max(1, Long.highestOneBit(writes) / 8)) == 0) {
      solve();
    }
    int extra = extraCopies.get(fingerprint);
    boolean areFull = count > (extra + 1) * figures.get(THRESHOLD);
    if (areFull && figures.get(EXTRA_COPIES_MADE) < figures.get(EXTRA_COPIES_ALLOWED)) {
      raise(EXTRA_COPIES_MADE);
      return extraCopies.add(fingerprint);
    }
    return extra == 0 ? 0 : anyCopyUpTo(extra, areFull);
  }

  @Override
  public int newestCopy(ByteString fingerprint) {
    return extraCopies.get(fingerprint);
  }

  @Override
  public boolean haveRoomFor(int writes) {
    return true;
  }

  /**
   * Picks a copy. A uniform choice would leave the oldest copies far more frequent than the newest,
   * so it gets only the share of writes that lets old copies keep up with t. The rest go to the
   * newest few, since a step in t creates a frequent chunk's copies in a burst.
   */
  private int anyCopyUpTo(int newest, boolean areFull) {
    boolean spread = areFull || random.nextInt(100) < figures.get(SPREAD_PERCENT);
    int reach = spread ? newest : Math.max(Math.min(4, newest / 4), newest / 32);
    return newest - random.nextInt(reach + 1);
  }

  private void solve() {
    long chunks = Math.max(frequencies.chunks(), distinct.atLeast());
    figures.put(EXTRA_COPIES_ALLOWED, extraCopiesFor(ceilingFor(blowup), chunks));
    figures.put(
        THRESHOLD,
        frequencies.threshold(
            extraCopiesFor(blowup, chunks) - figures.get(EXTRA_COPIES_BEFORE_CLEARING)));
    if (figures.get(WRITES) > figures.get(WRITES_AT_SAMPLE) * 1.25) {
      sampleGrowth();
    }
  }

  /** If t grows as fast as the writes, no copies are being made, and old ones take all writes. */
  private void sampleGrowth() {
    double share = growth(THRESHOLD, THRESHOLD_AT_SAMPLE) / growth(WRITES, WRITES_AT_SAMPLE);
    figures.put(SPREAD_PERCENT, Math.clamp((long) (100 * share), LEAST_SPREAD_PERCENT, 100));
    figures.put(WRITES_AT_SAMPLE, figures.get(WRITES));
    figures.put(THRESHOLD_AT_SAMPLE, figures.get(THRESHOLD));
  }

  private double growth(int figure, int atSample) {
    return 1 - (double) figures.get(atSample) / figures.get(figure);
  }

  /**
   * Returns the most that the blowup may reach. TED solves t as if a chunk could have a fraction of
   * a copy, and t lags behind the data, so whole copies take a little more than b.
   */
  static double ceilingFor(double blowup) {
    return blowup + Math.min(0.015, 0.3 * (blowup - 1));
  }

  /** The 1e-6 keeps rounding from making 20 times (1.05 - 1) less than 1. */
  static long extraCopiesFor(double blowup, long chunks) {
    return (long) ((blowup - 1) * chunks + 1e-6);
  }

  /**
   * Restarts the counts, since a crowded sketch would take every chunk for a frequent one. The
   * epoch, its index and the total of copies stay, since a new epoch would store everything again.
   */
  private void clear() {
    TableBytes.clear(clearable);
    figures.put(EXTRA_COPIES_BEFORE_CLEARING, figures.get(EXTRA_COPIES_MADE));
  }

  private long raise(int figure) {
    figures.put(figure, figures.get(figure) + 1);
    return figures.get(figure);
  }

  /** Returns how many chunks may get extra copies before the sketch is crowded: at most half. */
  private static int splitChunks(double blowup, int width) {
    return (int) (Math.min(ceilingFor(blowup) - 1, 0.5) * width) + 64;
  }
}
