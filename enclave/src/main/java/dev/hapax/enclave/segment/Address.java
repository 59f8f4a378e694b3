package dev.hapax.enclave.segment;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** A chunk's address. It names no shard or container, so moving bytes rewrites no recipe. */
public record Address(int slot, ByteString segmentId, int ordinal) {
  public static final int BYTES = 1 + Limits.ID_BYTES + Short.BYTES;

  private static final ByteString NO_SEGMENT = Bytes.wrap(new byte[Limits.ID_BYTES]);

  /** Stands for an unknown chunk, at the same length as a known one. */
  public static final Address NONE = new Address(0, NO_SEGMENT, 0);

  public static int slotOf(ByteString fingerprint) {
    return Byte.toUnsignedInt(fingerprint.byteAt(0));
  }

  public static Address read(ByteBuffer bytes) {
    return new Address(
        Byte.toUnsignedInt(bytes.get()),
        ByteString.copyFrom(bytes, Limits.ID_BYTES),
        Short.toUnsignedInt(bytes.getShort()));
  }

  public static byte[] encode(Collection<Address> addresses) {
    ByteBuffer bytes = ByteBuffer.allocate(addresses.size() * BYTES);
    addresses.forEach(address -> address.write(bytes));
    return bytes.array();
  }

  public static List<Address> decode(byte[] encoded) {
    List<Address> addresses = new ArrayList<>(encoded.length / BYTES);
    for (ByteBuffer bytes = ByteBuffer.wrap(encoded); bytes.hasRemaining(); ) {
      addresses.add(read(bytes));
    }
    return addresses;
  }

  public void write(ByteBuffer bytes) {
    segmentId.copyTo(bytes.put((byte) slot));
    bytes.putShort((short) ordinal);
  }

  /**
   * Returns the address that stands in a mark set for a sender's use of this chunk. For sender 0
   * that is this address. The bits that choose a round are unchanged, so one round covers both.
   */
  public Address usedBy(long sender) {
    ByteBuffer id = ByteBuffer.wrap(segmentId.toByteArray());
    id.putLong(Long.BYTES, id.getLong(Long.BYTES) ^ (sender >>> Short.SIZE));
    return new Address(slot, Bytes.wrap(id.array()), ordinal);
  }

  public boolean exists() {
    return !segmentId.equals(NO_SEGMENT);
  }
}
