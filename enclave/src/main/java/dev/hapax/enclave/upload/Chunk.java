package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;

/** One distinct chunk of an upload. Its repeats share this object, and so its address. */
final class Chunk {
  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  private final ByteString fingerprint;
  private final int length;
  private final int checksum;
  private volatile ByteBuffer bytes;
  private volatile Address address = Address.NONE;

  Chunk(ByteString fingerprint, ByteBuffer bytes) {
    this.fingerprint = fingerprint;
    this.bytes = bytes;
    length = bytes.remaining();
    checksum = Extent.checksumOf(bytes);
  }

  ByteString fingerprint() {
    return fingerprint;
  }

  ByteBuffer bytes() {
    return bytes;
  }

  int length() {
    return length;
  }

  /** A later window may still point here, and must not keep this one's memory alive. */
  void forgetBytes() {
    bytes = NO_BYTES;
  }

  void placeAt(Address found) {
    address = found;
  }

  Extent extent() {
    if (!address.exists()) {
      throw Refusal.invalid("windows are sealed in order");
    }
    return new Extent(address, 0, length, checksum);
  }
}
