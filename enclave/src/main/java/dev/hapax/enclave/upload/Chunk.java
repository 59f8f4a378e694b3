package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;

/** One distinct chunk of an upload. Its repeats share this object, and so its address. */
final class Chunk {
  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  private final ByteString fingerprint;
  private final int length;
  private final boolean isTarFraming;
  private volatile ByteBuffer bytes;
  private volatile Address address = Address.NONE;

  Chunk(Prf fingerprinter, ByteBuffer bytes, boolean isTarFraming) {
    this(
        fingerprinter.of(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining()),
        bytes.remaining(),
        isTarFraming);
    this.bytes = bytes;
  }

  /** Makes a chunk whose bytes may come later. */
  Chunk(ByteString fingerprint, int length, boolean isTarFraming) {
    this.fingerprint = fingerprint;
    this.length = length;
    this.isTarFraming = isTarFraming;
    bytes = NO_BYTES;
  }

  void fill(ByteBuffer supplied) {
    bytes = supplied;
  }

  boolean hasBytes() {
    return bytes.hasRemaining();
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

  /** Returns whether the chunk holds tar headers, which die sooner than the chunks beside them. */
  boolean isTarFraming() {
    return isTarFraming;
  }

  /** A later window may still use this chunk, and must not keep this window's memory alive. */
  void forgetBytes() {
    bytes = NO_BYTES;
  }

  void placeAt(Address found) {
    address = found;
  }

  Address address() {
    if (!address.exists()) {
      throw Refusal.invalid("windows' pages are made in order");
    }
    return address;
  }
}
