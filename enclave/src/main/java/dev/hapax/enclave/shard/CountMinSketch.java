package dev.hapax.enclave.shard;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;

/** Estimates how often each fingerprint has occurred, in fixed memory and never too low. */
final class CountMinSketch {
  static final int ROWS = 4;

  private final int[] counters;
  private final int width;

  CountMinSketch(int width) {
    this.width = width;
    counters = new int[ROWS * width];
  }

  /** Counts one occurrence and returns the new estimate. */
  int add(ByteString fingerprint) {
    int raised = estimate(fingerprint);
    if (raised < Integer.MAX_VALUE) {
      raised++;
    }
    // Conservative update: a counter that is already higher owes that to other fingerprints.
    ByteBuffer hashes = fingerprint.asReadOnlyByteBuffer().slice();
    for (int row = 0; row < ROWS; row++) {
      int cell = cell(hashes, row);
      counters[cell] = Math.max(counters[cell], raised);
    }
    return raised;
  }

  int estimate(ByteString fingerprint) {
    ByteBuffer hashes = fingerprint.asReadOnlyByteBuffer().slice();
    int least = Integer.MAX_VALUE;
    for (int row = 0; row < ROWS; row++) {
      least = Math.min(least, counters[cell(hashes, row)]);
    }
    return least;
  }

  void halve() {
    for (int i = 0; i < counters.length; i++) {
      counters[i] >>= 1;
    }
  }

  /** A fingerprint is a keyed hash already. Its first bytes are skipped: they chose the shard. */
  private int cell(ByteBuffer fingerprint, int row) {
    return row * width + Math.floorMod(fingerprint.getInt(Integer.BYTES * (row + 1)), width);
  }
}
