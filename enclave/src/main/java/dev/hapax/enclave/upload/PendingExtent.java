package dev.hapax.enclave.upload;

import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.enclave.segment.Address;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An extent whose chunk may have no address yet. A run of zeros has no chunk. */
record PendingExtent(@Nullable Chunk chunk, int offset, int length, int checksum) {
  static PendingExtent of(Chunk chunk, int offset, int length) {
    ByteBuffer bytes = chunk.bytes();
    return new PendingExtent(
        chunk, offset, length, Extent.checksumOf(bytes.slice(bytes.position() + offset, length)));
  }

  static PendingExtent zeros(int length) {
    return new PendingExtent(null, 0, length, 0);
  }

  PendingExtent withChunk(Chunk equal) {
    return new PendingExtent(equal, offset, length, checksum);
  }

  /** Only an extent that covers its whole chunk can have a delta. */
  Row row() {
    List<Extent> delta = chunk == null ? List.of() : chunk.delta();
    return delta.isEmpty()
        ? Row.of(extent())
        : new Row(new Extent(Address.NONE, 0, length, checksum), delta);
  }

  Extent extent() {
    return chunk == null
        ? Extent.zeros(length)
        : new Extent(chunk.address(), offset, length, checksum);
  }
}
