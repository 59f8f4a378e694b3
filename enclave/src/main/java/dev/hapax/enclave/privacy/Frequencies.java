package dev.hapax.enclave.privacy;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;

/** How many chunks have reached each count, and TED's balance parameter t for them. */
final class Frequencies {
  /** Counts have a bucket each up to twice this. Above, each doubling has this many. */
  private static final int STEPS = 64;

  private static final int BUCKETS = bucketOf(Integer.MAX_VALUE) + 1;
  static final int BYTES = BUCKETS * Long.BYTES;

  private final LongBuffer reached;

  Frequencies(ByteBuffer memory) {
    reached = Memory.take(memory, BYTES).asLongBuffer();
  }

  /** Some chunk's count has risen to this. */
  void reached(int count) {
    int bucket = bucketOf(count);
    reached.put(bucket, reached.get(bucket) + 1);
  }

  long chunks() {
    return reached.get(1);
  }

  /**
   * The least t that needs no more extra copies than these. TED's formula lets a chunk have a
   * fraction of a copy. This counts whole ones, as they will be stored.
   */
  int threshold(long extraCopies) {
    int last = BUCKETS - 1;
    while (last > 1 && reached.get(last) == 0) {
      last--;
    }
    int low = 1;
    for (int high = highestIn(last); low < high; ) {
      int middle = low + (high - low) / 2;
      if (extraCopiesAt(middle, last) <= extraCopies) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** A chunk gets a new copy on reaching t + 1, 2t + 1 and so on. */
  private double extraCopiesAt(int threshold, int lastBucket) {
    double copies = 0;
    for (int bucket = Math.max(2, bucketOf(threshold)); bucket <= lastBucket; bucket++) {
      int below = highestIn(bucket - 1);
      int highest = highestIn(bucket);
      int steps = (highest - 1) / threshold - (below - 1) / threshold;
      copies += (double) reached.get(bucket) * steps / (highest - below);
    }
    return copies;
  }

  private static int bucketOf(int count) {
    int shift =
        Math.max(0, Integer.numberOfLeadingZeros(STEPS) - Integer.numberOfLeadingZeros(count));
    return shift * STEPS + (count >> shift);
  }

  private static int highestIn(int bucket) {
    int shift = Math.max(0, bucket / STEPS - 1);
    return (int) (((bucket % STEPS + 1L + (bucket < STEPS ? 0 : STEPS)) << shift) - 1);
  }
}
