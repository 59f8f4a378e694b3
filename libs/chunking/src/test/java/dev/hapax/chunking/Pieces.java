package dev.hapax.chunking;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** What a cutter made of a stream, with framing or zeros in a row joined. */
final class Pieces implements Cutter.Sink {
  enum Kind {
    CHUNK,
    FRAMING,
    ZEROS
  }

  record Piece(Kind kind, long start, long length) {}

  final List<Piece> all = new ArrayList<>();
  private final ByteArrayOutputStream joined = new ByteArrayOutputStream();
  private final boolean keepsBytes;
  private long size;

  Pieces(boolean keepsBytes) {
    this.keepsBytes = keepsBytes;
  }

  static FastCdc chunker(int seed) {
    return new FastCdc(randomBytes(-seed - 1, FastCdc.SECRET_BYTES));
  }

  static Pieces of(byte[] data) {
    return of(data, 65_536);
  }

  static Pieces of(byte[] data, int blockSize) {
    return of(new Cutter(chunker(0), true), data, blockSize);
  }

  /** Through one buffer that is written over, and not from its start. */
  static Pieces of(Cutter cutter, byte[] data, int blockSize) {
    var pieces = new Pieces(true);
    byte[] block = new byte[blockSize + 3];
    for (int at = 0; at < data.length; at += blockSize) {
      int size = Math.min(blockSize, data.length - at);
      System.arraycopy(data, at, block, 3, size);
      cutter.feed(block, 3, size, at + size == data.length, pieces);
    }
    return pieces;
  }

  static byte[] randomBytes(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  static byte[] concat(byte[]... parts) {
    var all = new ByteArrayOutputStream();
    Stream.of(parts).forEach(all::writeBytes);
    return all.toByteArray();
  }

  @Override
  public void chunk(byte[] buffer, int offset, int length) {
    add(Kind.CHUNK, buffer, offset, length);
  }

  @Override
  public void framing(byte[] buffer, int offset, int length) {
    add(Kind.FRAMING, buffer, offset, length);
  }

  @Override
  public void zeros(int length) {
    add(Kind.ZEROS, new byte[keepsBytes ? length : 0], 0, length);
  }

  byte[] joined() {
    return joined.toByteArray();
  }

  List<Piece> of(Kind kind) {
    return all.stream().filter(it -> it.kind() == kind).toList();
  }

  List<ByteBuffer> chunks() {
    ByteBuffer bytes = ByteBuffer.wrap(joined());
    return of(Kind.CHUNK).stream()
        .map(it -> bytes.slice((int) it.start(), (int) it.length()))
        .toList();
  }

  private void add(Kind kind, byte[] buffer, int offset, int length) {
    assertThat(length).isPositive();
    if (keepsBytes) {
      joined.write(buffer, offset, length);
    }
    long start = size;
    size += length;
    if (kind != Kind.CHUNK && !all.isEmpty() && all.getLast().kind() == kind) {
      start = all.removeLast().start();
    }
    all.add(new Piece(kind, start, size - start));
  }
}
