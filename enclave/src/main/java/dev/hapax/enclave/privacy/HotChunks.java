package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.segment.Address;
import dev.hapax.enclave.segment.IndexedAddress;
import java.util.function.Predicate;

/** A look-up's first phase. It answers for the top-k chunks, so the host never sees them recur. */
public final class HotChunks {
  private static final int COUNTERS_PER_ENTRY = 2;

  /** Counts are halved this often, so that chunks that were frequent long ago are evicted. */
  private static final int OCCURRENCES_PER_ENTRY = 32;

  private final CountMinSketch sketch;
  private final TopKIndex index;
  private final long halvingPeriod;
  private long occurrences;

  public HotChunks(int capacity) {
    int width = sketchWidth(capacity);
    sketch = new CountMinSketch(width);
    index = new TopKIndex(capacity);
    halvingPeriod = (long) width / COUNTERS_PER_ENTRY * OCCURRENCES_PER_ENTRY;
  }

  public static long bytesFor(int capacity) {
    return (long) capacity * TopKIndex.BYTES_PER_ENTRY
        + CountMinSketch.bytesFor(sketchWidth(capacity));
  }

  /**
   * Returns the value or {@link IndexedAddress#NONE}. Only an occurrence's first look-up is
   * counted.
   */
  public IndexedAddress find(ByteString fingerprint, boolean count) {
    if (count && ++occurrences % halvingPeriod == 0) {
      sketch.halve();
      index.halve();
    }
    return index.find(fingerprint, count ? sketch.add(fingerprint) : 0);
  }

  public void offer(ByteString fingerprint, IndexedAddress value) {
    index.offer(fingerprint, sketch.estimate(fingerprint), value);
  }

  public void forget(ByteString fingerprint) {
    index.forget(fingerprint);
  }

  public void forgetIf(Predicate<Address> isGone) {
    index.forgetIf(isGone);
  }

  private static int sketchWidth(int capacity) {
    return Math.max(4096, COUNTERS_PER_ENTRY * capacity);
  }
}
