package dev.hapax.enclave.segment;

import java.nio.ByteBuffer;
import java.util.function.Predicate;

/** An index's value for a fingerprint: an address, and one sender of the chunk or 0. */
public record IndexedAddress(Address address, long sender) {
  public static final int BYTES = Address.BYTES + Long.BYTES;
  public static final IndexedAddress NONE = new IndexedAddress(Address.NONE, 0);

  /** A value that version 0.1.0 stored ends after the address. */
  public static IndexedAddress read(ByteBuffer bytes) {
    return new IndexedAddress(Address.read(bytes), bytes.hasRemaining() ? bytes.getLong() : 0);
  }

  public void write(ByteBuffer bytes) {
    address.write(bytes);
    bytes.putLong(sender);
  }

  public boolean exists() {
    return address.exists();
  }

  /** Returns whether the chunk is dead, or its sender no longer uses it. */
  public boolean isStale(Predicate<Address> isDead) {
    return isDead.test(address) || isDead.test(address.usedBy(sender));
  }
}
