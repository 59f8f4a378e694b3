package dev.hapax.chunking;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Cuts a stream that arrives in blocks. The cuts do not depend on the sizes of the blocks. */
public final class Cutter {
  /** May keep the buffer: nothing writes to it again. */
  public interface Sink {
    void chunk(byte[] buffer, int offset, int length);
  }

  private final FastCdc chunker;
  private byte[] uncut = new byte[0];

  public Cutter(FastCdc chunker) {
    this.chunker = chunker;
  }

  /** Returns the size of the buffer that the sink was shown, or 0 if it got no chunk. */
  public int feed(ByteBuffer block, boolean last, Sink sink) {
    byte[] buffer = Arrays.copyOf(uncut, uncut.length + block.remaining());
    block.get(buffer, uncut.length, block.remaining());
    int needed = last ? 1 : FastCdc.MAX_BYTES;
    int offset = 0;
    while (buffer.length - offset >= needed) {
      int length = chunker.cut(buffer, offset, buffer.length - offset);
      sink.chunk(buffer, offset, length);
      offset += length;
    }
    uncut = Arrays.copyOfRange(buffer, offset, buffer.length);
    return offset == 0 ? 0 : buffer.length;
  }
}
