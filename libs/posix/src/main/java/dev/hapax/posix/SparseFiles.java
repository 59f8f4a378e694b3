package dev.hapax.posix;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/** Writes files so that their blocks of zeros are holes, which take no space. */
public final class SparseFiles {
  private static final int BLOCK = 4096;
  private static final byte[] ZEROS = new byte[BLOCK];

  private SparseFiles() {}

  /** Writes at a position that starts a block past the file's end. Call {@link #extend} last. */
  public static void write(FileChannel file, long position, byte[] bytes, int length)
      throws IOException {
    int start = 0;
    for (int at = 0; at < length; at += BLOCK) {
      int piece = Math.min(BLOCK, length - at);
      if (Arrays.equals(bytes, at, at + piece, ZEROS, 0, piece)) {
        writeFully(file, position + start, ByteBuffer.wrap(bytes, start, at - start));
        start = at + piece;
      }
    }
    writeFully(file, position + start, ByteBuffer.wrap(bytes, start, length - start));
  }

  /** Extends the file to this size with a hole, if it is shorter. */
  public static void extend(FileChannel file, long size) throws IOException {
    if (file.size() < size) {
      // A channel can only shorten a file, so a byte goes into the next block and is cut off.
      writeFully(file, Math.ceilDiv(size, BLOCK) * BLOCK, ByteBuffer.allocate(1));
      file.truncate(size);
    }
  }

  private static void writeFully(FileChannel file, long position, ByteBuffer bytes)
      throws IOException {
    for (long at = position; bytes.hasRemaining(); ) {
      at += file.write(bytes, at);
    }
  }
}
