package dev.hapax.enclave.upload;

import dev.hapax.chunking.Cutter;
import dev.hapax.chunking.FastCdc;
import dev.hapax.chunking.Framing;
import dev.hapax.crypto.Prf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** What the cutter has made of a window's bytes, before any of it is hashed. */
final class Cuts implements Cutter.Sink {
  /** About what a window holds for each of its pieces, besides their bytes. */
  private static final int PIECE_BYTES = 200;

  private sealed interface Piece {}

  private record Content(ByteBuffer bytes) implements Piece {}

  private record Framed(int length) implements Piece {}

  private record Zeros(int length) implements Piece {}

  private final List<Piece> pieces = new ArrayList<>();
  private final List<ByteBuffer> ofFraming = new ArrayList<>();
  private final Slabs slabs;
  private final Framing framing;
  private long size;

  Cuts(FastCdc chunker, Slabs slabs) {
    this.slabs = slabs;
    framing =
        new Framing(
            chunker, (buffer, offset, length) -> ofFraming.add(slabs.keep(buffer, offset, length)));
  }

  @Override
  public void chunk(byte[] buffer, int offset, int length) {
    pieces.add(new Content(slabs.keep(buffer, offset, length)));
    size += length;
  }

  @Override
  public void framing(byte[] buffer, int offset, int length) {
    framing.add(buffer, offset, length);
    if (!pieces.isEmpty() && pieces.getLast() instanceof Framed(int before)) {
      pieces.set(pieces.size() - 1, new Framed(before + length));
    } else {
      pieces.add(new Framed(length));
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

  /** After the last piece. */
  void close() {
    framing.flush();
  }

  /** In stream order. */
  List<Stretch> hash(Prf fingerprinter) {
    Iterator<Chunk> framingChunks =
        ofFraming.stream().map(it -> new Chunk(fingerprinter, it, true)).iterator();
    Chunk current = null;
    int used = 0;
    List<Stretch> stretches = new ArrayList<>(pieces.size());
    for (Piece piece : pieces) {
      switch (piece) {
        case Content(ByteBuffer bytes) ->
            stretches.add(Stretch.of(new Chunk(fingerprinter, bytes, false), 0, bytes.remaining()));
        case Zeros(int length) -> stretches.add(Stretch.zeros(length));
        case Framed(int length) -> {
          for (int left = length; left > 0; ) {
            if (current == null || used == current.length()) {
              current = framingChunks.next();
              used = 0;
            }
            int taken = Math.min(left, current.length() - used);
            stretches.add(Stretch.of(current, used, taken));
            used += taken;
            left -= taken;
          }
        }
      }
    }
    return stretches;
  }
}
