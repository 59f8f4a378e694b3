package dev.hapax.chunking;

/**
 * Cuts a tar's framing as a stream of its own. Headers change with every version; together they
 * compress well, and leave their members' chunks as they were.
 */
public final class FramingCutter {
  /** Receives each chunk, and must copy the bytes that it keeps. */
  public interface Sink {
    void chunk(byte[] buffer, int offset, int length);
  }

  private final FastCdc chunker;
  private final Sink sink;
  private byte[] pending = new byte[0];
  private int size;

  public FramingCutter(FastCdc chunker, Sink sink) {
    this.chunker = chunker;
    this.sink = sink;
  }

  public void add(byte[] buffer, int offset, int length) {
    if (pending.length == 0) {
      pending = new byte[FastCdc.MAX_BYTES];
    }
    for (int done = 0; done < length; ) {
      int taken = Math.min(length - done, pending.length - size);
      System.arraycopy(buffer, offset + done, pending, size, taken);
      done += taken;
      size += taken;
      if (size == pending.length) {
        cutOne();
      }
    }
  }

  /** Cuts all that was added. */
  public void flush() {
    while (size > 0) {
      cutOne();
    }
    pending = new byte[0];
  }

  private void cutOne() {
    int length = chunker.cut(pending, 0, size);
    sink.chunk(pending, 0, length);
    size -= length;
    System.arraycopy(pending, length, pending, 0, size);
  }
}
