package dev.hapax.chunking;

import java.util.Arrays;

/** Cuts a stream that arrives in blocks. The cuts do not depend on the sizes of the blocks. */
public final class Cutter {
  /**
   * Gets every byte once, in order, and may keep the buffers. Zeros or framing may come in several
   * calls in a row.
   */
  public interface Sink {
    void chunk(byte[] buffer, int offset, int length);

    /** What lies between a tar's members: headers, long names, padding and tiny members. */
    void framing(byte[] buffer, int offset, int length);

    void zeros(int length);
  }

  /** What one feed may copy, besides its block. */
  public static final int MAX_COPIED_BYTES = 2 * Layout.LOOKAHEAD;

  private final Layout layout;
  private byte[] uncut = new byte[0];

  /** Without {@code tars}, an archive is cut like any other data. */
  public Cutter(FastCdc chunker, boolean tars) {
    layout = new Layout(chunker, tars);
  }

  /**
   * Shows the sink the block itself, and a copy of its seam with the block before.
   *
   * @return the size of those of the two that the sink was shown
   */
  public int feed(byte[] block, int offset, int length, boolean last, Sink sink) {
    int head = Math.min(length, Layout.LOOKAHEAD);
    int before = uncut.length;
    byte[] seam = Arrays.copyOf(uncut, before + head);
    System.arraycopy(block, offset, seam, before, head);
    int inSeam = cut(seam, 0, seam.length, last && head == length, sink);
    int shown = inSeam == 0 ? 0 : seam.length;
    if (head == length) {
      uncut = Arrays.copyOfRange(seam, inSeam, seam.length);
      return shown;
    }
    int start = offset + inSeam - before;
    int reached = cut(block, start, offset + length, last, sink);
    uncut = Arrays.copyOfRange(block, reached, offset + length);
    return shown + (reached == start ? 0 : length);
  }

  private int cut(byte[] data, int from, int end, boolean last, Sink sink) {
    int at = from;
    while (end - at >= (last ? 1 : Layout.LOOKAHEAD)) {
      at += layout.next(data, at, end, sink);
    }
    return at;
  }
}
