package dev.hapax.chunking;

/** Cuts a stream that arrives in blocks. The cuts do not depend on the sizes of the blocks. */
public final class Cutter {
  /**
   * Gets every byte once, in order, and must copy what it keeps. Zeros or framing may come in
   * several calls in a row.
   */
  public interface Sink {
    void chunk(byte[] buffer, int offset, int length);

    /** Receives tar headers, long names and padding, and pieces too small to be worth a chunk. */
    void framing(byte[] buffer, int offset, int length);

    void zeros(int length);
  }

  /** At most this many bytes wait uncut for the next block. The buffer is twice as large. */
  public static final int MAX_UNCUT_BYTES = StreamSplitter.LOOKAHEAD;

  private final StreamSplitter splitter;

  /** The uncut end of the last block, with room for enough of the next one to cut it. */
  private byte[] carryOver = new byte[0];

  private int uncut;

  /** Without {@code tars}, an archive is cut like any other data. */
  public Cutter(FastCdc chunker, boolean tars) {
    splitter = new StreamSplitter(chunker, tars);
  }

  public void feed(byte[] block, int offset, int length, boolean last, Sink sink) {
    int start = offset;
    if (uncut > 0) {
      int head = Math.min(length, StreamSplitter.LOOKAHEAD);
      System.arraycopy(block, offset, carryOver, uncut, head);
      int reached = cut(carryOver, 0, uncut + head, last && head == length, sink);
      if (head == length) {
        keep(carryOver, reached, uncut + head);
        return;
      }
      start += reached - uncut;
    }
    keep(block, cut(block, start, offset + length, last, sink), offset + length);
  }

  private int cut(byte[] data, int from, int end, boolean last, Sink sink) {
    int at = from;
    while (end - at >= (last ? 1 : StreamSplitter.LOOKAHEAD)) {
      at += splitter.next(data, at, end, sink);
    }
    return at;
  }

  private void keep(byte[] data, int from, int to) {
    uncut = to - from;
    if (uncut > 0 && carryOver.length == 0) {
      carryOver = new byte[2 * StreamSplitter.LOOKAHEAD];
    }
    System.arraycopy(data, from, carryOver, 0, uncut);
  }
}
