package dev.hapax.lab.scheme;

import dev.hapax.lab.workload.Chunks;
import java.util.Arrays;

/** MinHash encryption: every chunk of a segment takes its key from the least fingerprint there. */
record MinHashKeys(Chunks chunks) {
  private static final int MIN_BYTES = 512 << 10;
  private static final int AVERAGE_BYTES = 1 << 20;
  private static final int MAX_BYTES = 2 << 20;

  /** Returns, for each occurrence, the chunk whose fingerprint is its key. */
  int[] of(int[] version) {
    int[] keys = new int[version.length];
    for (int start = 0, end; start < version.length; start = end) {
      end = endOfSegment(version, start);
      int least = version[start];
      for (int at = start; at < end; at++) {
        least = chunks.hash(version[at]) < chunks.hash(least) ? version[at] : least;
      }
      Arrays.fill(keys, start, end, least);
    }
    return keys;
  }

  /** Segments end where their content says, so that the ends recur after an insertion. */
  private int endOfSegment(int[] version, int start) {
    long bytes = 0;
    for (int at = start; at < version.length; at++) {
      int size = chunks.size(version[at]);
      if (at > start && bytes + size > MAX_BYTES) {
        return at;
      }
      bytes += size;
      if (bytes >= MIN_BYTES
          && Math.floorMod(chunks.hash(version[at]), AVERAGE_BYTES - MIN_BYTES) < size) {
        return at + 1;
      }
    }
    return version.length;
  }
}
