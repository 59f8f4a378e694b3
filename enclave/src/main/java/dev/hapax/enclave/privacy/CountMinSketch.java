package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/** Estimates how often each fingerprint has occurred, in fixed memory and never too low. */
final class CountMinSketch {
  private static final int ROWS = 4;

  /** Holds the rows, and after them the highest counter. */
  private final IntBuffer counters;

  private final int width;

  CountMinSketch(int width) {
    this(TableBytes.allocate(bytesFor(width)), width);
  }

  CountMinSketch(ByteBuffer memory, int width) {
    this.width = width;
    counters = TableBytes.take(memory, bytesFor(width)).asIntBuffer();
  }

  static long bytesFor(int width) {
    return ((long) ROWS * width + 1) * Integer.BYTES;
  }

  /** Counts one occurrence and returns the new estimate, which stops at the largest int. */
  int add(ByteString fingerprint) {
    int[] cells = cellsOf(fingerprint);
    int raised = leastOf(cells);
    if (raised < Integer.MAX_VALUE) {
      raised++;
    }
    // The update is conservative: a counter that is already higher owes that to other fingerprints.
    for (int cell : cells) {
      raise(cell, raised);
    }
    raise(ROWS * width, raised);
    return raised;
  }

  int estimate(ByteString fingerprint) {
    return leastOf(cellsOf(fingerprint));
  }

  private int leastOf(int[] cells) {
    int least = Integer.MAX_VALUE;
    for (int cell : cells) {
      least = Math.min(least, counters.get(cell));
    }
    return least;
  }

  int highest() {
    return counters.get(ROWS * width);
  }

  void halve() {
    for (int i = 0; i < counters.capacity(); i++) {
      counters.put(i, counters.get(i) >> 1);
    }
  }

  private void raise(int cell, int to) {
    counters.put(cell, Math.max(counters.get(cell), to));
  }

  /** A fingerprint is a keyed hash already. Its first bytes are skipped: they chose the shard. */
  private int[] cellsOf(ByteString fingerprint) {
    ByteBuffer hashes = ByteBuffer.wrap(fingerprint.toByteArray());
    int[] cells = new int[ROWS];
    for (int row = 0; row < ROWS; row++) {
      cells[row] = row * width + Math.floorMod(hashes.getInt(Integer.BYTES * (row + 1)), width);
    }
    return cells;
  }
}
