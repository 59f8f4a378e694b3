package dev.hapax.chunking;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Gathers the framing of a stretch of a tar, and cuts it as a stream of its own. Headers change
 * with every version; together they compress well, and leave their members' chunks as they were.
 */
public final class Framing {
  @SuppressWarnings("ArrayRecordComponent") // Never compared or printed.
  private record Piece(byte[] buffer, int offset, int length) {
    boolean endsAt(byte[] other, int at) {
      return buffer == other && offset + length == at;
    }
  }

  private final List<Piece> pieces = new ArrayList<>();
  private int size;

  /** Keeps the buffer. */
  public void add(byte[] buffer, int offset, int length) {
    if (!pieces.isEmpty() && pieces.getLast().endsAt(buffer, offset)) {
      Piece before = pieces.removeLast();
      pieces.add(new Piece(buffer, before.offset(), before.length() + length));
    } else {
      pieces.add(new Piece(buffer, offset, length));
    }
    size += length;
  }

  public int size() {
    return size;
  }

  /** Slices of one new array. */
  public List<ByteBuffer> chunks(FastCdc chunker) {
    ByteBuffer all = ByteBuffer.allocate(size);
    pieces.forEach(piece -> all.put(piece.buffer(), piece.offset(), piece.length()));
    List<ByteBuffer> chunks = new ArrayList<>();
    for (int at = 0; at < size; at += chunks.getLast().remaining()) {
      chunks.add(all.slice(at, chunker.cut(all.array(), at, size - at)));
    }
    return chunks;
  }
}
