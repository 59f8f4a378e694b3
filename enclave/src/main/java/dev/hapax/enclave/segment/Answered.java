package dev.hapax.enclave.segment;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a shard says to an offer. Its length depends only on the number of chunks.
 *
 * @param countedIn the epoch's mark under a policy that counts, and otherwise 0
 */
public record Answered(long countedIn, List<Place> places) {
  /**
   * Which copy of the chunk serves this write, and where that is, if it is stored.
   *
   * @param own whether the offer's sender has sent it there
   */
  public record Place(int copy, Address address, boolean own) {}

  static Answered decode(byte[] encoded) {
    ByteBuffer bytes = ByteBuffer.wrap(encoded);
    long countedIn = bytes.getLong();
    List<Place> places = new ArrayList<>();
    while (bytes.hasRemaining()) {
      places.add(new Place(bytes.getInt(), Address.read(bytes), bytes.get() != 0));
    }
    return new Answered(countedIn, places);
  }

  byte[] encode() {
    ByteBuffer bytes =
        ByteBuffer.allocate(Long.BYTES + places.size() * (Integer.BYTES + Address.BYTES + 1))
            .putLong(countedIn);
    for (Place place : places) {
      place.address().write(bytes.putInt(place.copy()));
      bytes.put((byte) (place.own() ? 1 : 0));
    }
    return bytes.array();
  }
}
