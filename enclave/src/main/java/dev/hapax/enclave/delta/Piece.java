package dev.hapax.enclave.delta;

import java.nio.ByteBuffer;

/**
 * A chunk of the upload, or a stretch of its tar headers.
 *
 * @param bytes is empty unless the upload would have to write the chunk
 */
public record Piece(long position, int length, int checksum, ByteBuffer bytes) {
  public boolean isMissing() {
    return bytes.hasRemaining();
  }

  long end() {
    return position + length;
  }
}
