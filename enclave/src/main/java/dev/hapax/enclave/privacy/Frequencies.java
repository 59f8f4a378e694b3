package dev.hapax.enclave.privacy;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;

/** Records how many chunks have reached each count, and solves TED's balance parameter t. */
final class Frequencies {
  /** Each count up to twice this has its own bucket. Above that, each doubling has this many. */
  private static final int STEPS = 64;

  private static final int BUCKETS = bucketOf(Integer.MAX_VALUE) + 1;
  static final int BYTES = BUCKETS * Long.BYTES;

  private final LongBuffer reached;

  Frequencies(ByteBuffer memory) {
    reached = TableBytes.take(memory, BYTES).asLongBuffer();
  }

  /** Records that a chunk's count has risen to this value. */
  void reached(int count) {
    int bucket = bucketOf(count);
    reached.put(bucket, reached.get(bucket) + 1);
  }

  long chunks() {
    return reached.get(1);
  }

  /**
   * Solves TED's equation 8. It returns the least t at which the writes beyond each chunk's first t
   * fill at most {@code extraCopies} copies of t writes each.
   */
  int threshold(long extraCopies) {
    double beyond = 0;
    for (int bucket = BUCKETS - 1; bucket > 1; bucket--) {
      int below = highestIn(bucket - 1);
      int highest = highestIn(bucket);
      double inBucket = reached.get(bucket);
      if (beyond + inBucket > (double) Math.max(0, extraCopies) * below) {
        // Within a bucket, each count is taken to have been reached equally often.
        double each = inBucket / (highest - below);
        double exact = (beyond + each * highest) / (Math.max(0, extraCopies) + each);
        return (int) Math.min(highest, Math.ceil(exact));
      }
      beyond += inBucket;
    }
    return 1;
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
