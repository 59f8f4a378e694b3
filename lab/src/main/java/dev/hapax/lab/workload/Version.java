package dev.hapax.lab.workload;

import java.util.BitSet;

/**
 * One upload.
 *
 * @param readAs how the input was understood, for the user to check
 * @param chunks their numbers, in stream order
 */
public record Version(String name, String readAs, int[] chunks) {
  public BitSet distinct() {
    var distinct = new BitSet();
    for (int chunk : chunks) {
      distinct.set(chunk);
    }
    return distinct;
  }
}
