package dev.hapax.enclave.upload;

import dev.hapax.enclave.recipe.Extent;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An extent whose chunk may have no address yet. Zeros have no chunk. */
record Stretch(@Nullable Chunk chunk, int offset, int length, int checksum) {
  static Stretch of(Chunk chunk, int offset, int length) {
    ByteBuffer bytes = chunk.bytes();
    return new Stretch(
        chunk, offset, length, Extent.checksumOf(bytes.slice(bytes.position() + offset, length)));
  }

  static Stretch zeros(int length) {
    return new Stretch(null, 0, length, 0);
  }

  Stretch in(Chunk equal) {
    return new Stretch(equal, offset, length, checksum);
  }

  Extent extent() {
    return chunk == null
        ? Extent.zeros(length)
        : new Extent(chunk.address(), offset, length, checksum);
  }
}
