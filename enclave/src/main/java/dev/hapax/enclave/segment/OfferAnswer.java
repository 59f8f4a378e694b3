package dev.hapax.enclave.segment;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A shard's answer to an offer. Its length depends only on the number of chunks.
 *
 * @param countedIn the epoch's id under a policy that counts, and otherwise 0
 */
public record OfferAnswer(long countedIn, List<ChunkStatus> chunks) {
  /**
   * The copy of a chunk that serves this write, and its address if it is stored.
   *
   * @param own whether the offer's sender has sent the chunk to that address
   */
  public record ChunkStatus(int copy, Address address, boolean own) {}

  static OfferAnswer decode(byte[] encoded) {
    ByteBuffer bytes = ByteBuffer.wrap(encoded);
    long countedIn = bytes.getLong();
    List<ChunkStatus> chunks = new ArrayList<>();
    while (bytes.hasRemaining()) {
      chunks.add(new ChunkStatus(bytes.getInt(), Address.read(bytes), bytes.get() != 0));
    }
    return new OfferAnswer(countedIn, chunks);
  }

  byte[] encode() {
    ByteBuffer bytes =
        ByteBuffer.allocate(Long.BYTES + chunks.size() * (Integer.BYTES + Address.BYTES + 1))
            .putLong(countedIn);
    for (ChunkStatus chunk : chunks) {
      chunk.address().write(bytes.putInt(chunk.copy()));
      bytes.put((byte) (chunk.own() ? 1 : 0));
    }
    return bytes.array();
  }
}
