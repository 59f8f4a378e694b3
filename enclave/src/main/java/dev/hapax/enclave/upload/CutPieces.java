package dev.hapax.enclave.upload;

import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.chunking.FramingCutter;
import dev.hapax.crypto.Prf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The pieces that the cutter has made of a window's bytes, before they are hashed. */
final class CutPieces implements Cutter.Sink {
  /** This estimates a window's memory for each piece, besides its bytes. */
  private static final int PIECE_BYTES = 200;

  private sealed interface Piece {}

  private record Content(ByteBuffer bytes) implements Piece {}

  private record TarFraming(int length) implements Piece {}

  private record Zeros(int length) implements Piece {}

  private final List<Piece> pieces = new ArrayList<>();
  private final List<ByteBuffer> framingChunkBytes = new ArrayList<>();
  private final Slabs slabs;
  private final FramingCutter framing;
  private long size;

  CutPieces(FastCdc chunker, Slabs slabs) {
    this.slabs = slabs;
    framing =
        new FramingCutter(
            chunker,
            (buffer, offset, length) -> framingChunkBytes.add(slabs.keep(buffer, offset, length)));
  }

  @Override
  public void chunk(byte[] buffer, int offset, int length) {
    pieces.add(new Content(slabs.keep(buffer, offset, length)));
    size += length;
  }

  @Override
  public void framing(byte[] buffer, int offset, int length) {
    framing.add(buffer, offset, length);
    if (!pieces.isEmpty() && pieces.getLast() instanceof TarFraming(int before)) {
      pieces.set(pieces.size() - 1, new TarFraming(before + length));
    } else {
      pieces.add(new TarFraming(length));
    }
    size += length;
  }

  @Override
  public void zeros(int length) {
    if (!pieces.isEmpty() && pieces.getLast() instanceof Zeros(int before)) {
      pieces.set(pieces.size() - 1, new Zeros(before + length));
    } else {
      pieces.add(new Zeros(length));
    }
    size += length;
  }

  long size() {
    return size;
  }

  int count() {
    return pieces.size();
  }

  Slabs slabs() {
    return slabs;
  }

  long heldBytes() {
    return slabs.heldBytes() + (long) PIECE_BYTES * pieces.size();
  }

  /** Call this after the last piece. */
  void close() {
    framing.flush();
  }

  /** Returns the extents in stream order. */
  List<PendingExtent> hash(Prf fingerprinter) {
    Iterator<Chunk> framingChunks =
        framingChunkBytes.stream().map(it -> new Chunk(fingerprinter, it, true)).iterator();
    Chunk current = null;
    int used = 0;
    List<PendingExtent> extents = new ArrayList<>(pieces.size());
    for (Piece piece : pieces) {
      switch (piece) {
        case Content(ByteBuffer bytes) ->
            extents.add(
                PendingExtent.of(new Chunk(fingerprinter, bytes, false), 0, bytes.remaining()));
        case Zeros(int length) -> extents.add(PendingExtent.zeros(length));
        case TarFraming(int length) -> {
          for (int left = length; left > 0; ) {
            if (current == null || used == current.length()) {
              current = framingChunks.next();
              used = 0;
            }
            int taken = Math.min(left, current.length() - used);
            extents.add(PendingExtent.of(current, used, taken));
            used += taken;
            left -= taken;
          }
        }
      }
    }
    return extents;
  }
}
