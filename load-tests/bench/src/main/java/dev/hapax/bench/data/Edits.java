package dev.hapax.bench.data;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.SplittableRandom;

/** Makes the next version of a stream: at each of some seeded places, one small change. */
public final class Edits {
  static final int MAX_EDIT_BYTES = 100;

  private enum Kind {
    OVERWRITE,
    INSERT,
    DELETE
  }

  private Edits() {}

  public static void apply(long seed, int places, InputStream in, long size, OutputStream out)
      throws IOException {
    if (size <= MAX_EDIT_BYTES) {
      throw new IllegalArgumentException(size + " bytes are too few to edit");
    }
    var random = new SplittableRandom(seed);
    byte[] buffer = new byte[1 << 16];
    long position = 0;
    for (long place : random.longs(places, 0, size - MAX_EDIT_BYTES).sorted().toArray()) {
      if (place < position) {
        continue; // the edit before has removed it
      }
      copy(in, place - position, buffer, out);
      position = place;
      Kind kind = Kind.values()[random.nextInt(Kind.values().length)];
      int length = random.nextInt(1, MAX_EDIT_BYTES + 1);
      if (kind != Kind.INSERT) {
        in.skipNBytes(length);
        position += length;
      }
      if (kind != Kind.DELETE) {
        for (int i = 0; i < length; i++) {
          out.write(random.nextInt('a', 'z' + 1));
        }
      }
    }
    copy(in, size - position, buffer, out);
  }

  private static void copy(InputStream in, long bytes, byte[] buffer, OutputStream out)
      throws IOException {
    for (long left = bytes; left > 0; ) {
      int read = in.read(buffer, 0, (int) Math.min(left, buffer.length));
      if (read < 0) {
        throw new EOFException("the input is shorter than its size");
      }
      out.write(buffer, 0, read);
      left -= read;
    }
  }
}
