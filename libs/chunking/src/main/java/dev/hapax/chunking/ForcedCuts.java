package dev.hapax.chunking;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Finds the places that force a cut: long runs of zeros, and tar headers at any offset. Both hold
 * at least 100 zeros in a row, so one word in every 64 bytes is all that other data costs.
 */
final class ForcedCuts {
  /** A shorter run stays in its chunk, where compression removes it. */
  static final int MIN_ZEROS = 4096;

  private static final int STRIDE = 64;
  private static final byte[] ZEROS = new byte[MIN_ZEROS];
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private ForcedCuts() {}

  /** Returns where the run of zeros that starts at {@code from} ends. */
  static int endOfZeros(byte[] data, int from, int limit) {
    for (int at = from; at < limit; at += ZEROS.length) {
      int length = Math.min(ZEROS.length, limit - at);
      int other = Arrays.mismatch(data, at, at + length, ZEROS, 0, length);
      if (other >= 0) {
        return at + other;
      }
    }
    return limit;
  }

  /**
   * Returns the start of the first run of zeros or header that lies within the limit, but at most
   * {@code to}. It reads at most {@link #MIN_ZEROS} and a header's length past {@code to}.
   */
  static int first(byte[] data, int from, int to, int limit, boolean tars) {
    int lastProbe = Math.min(to + TarHeader.MAGIC_AT, limit - Long.BYTES);
    for (int at = probe(data, from, lastProbe); at <= lastProbe; ) {
      int start = at;
      while (start > from && data[start - 1] == 0) {
        start--;
      }
      int end = endOfZeros(data, at, Math.min(limit, start + MIN_ZEROS));
      if (end - start == MIN_ZEROS) {
        return Math.min(start, to);
      }
      int header = end - TarHeader.MAGIC_AT;
      if (tars
          && end - start >= TarHeader.LINK_NAME_BYTES
          && header >= from
          && header + TarHeader.BYTES <= limit
          && TarHeader.isAt(data, header)) {
        return Math.min(header, to);
      }
      at = probe(data, end, lastProbe);
    }
    return to;
  }

  private static int probe(byte[] data, int from, int last) {
    int at = from;
    while (at <= last && (long) WORD.get(data, at) != 0) {
      at += STRIDE;
    }
    return at;
  }
}
