package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Prf;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.segment.Address;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;

/** One distinct chunk of an upload. Its repeats share this object, and so its address. */
final class Chunk {
  /** Tar headers are not merged with equal content, since extents take only parts of them. */
  record Key(ByteString fingerprint, boolean isTarFraming) {}

  static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  private final ByteString fingerprint;
  private final int length;
  private final boolean isTarFraming;
  private volatile ByteBuffer bytes;
  private volatile Address address = Address.NONE;

  /** If there are any, these extents have the chunk's bytes, and it has no address. */
  private volatile List<Supplier<Extent>> delta = List.of();

  private volatile boolean isRewritten;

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

  Key key() {
    return new Key(fingerprint, isTarFraming);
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

  /** Returns whether the chunk is like its parent's bytes, and is stored whole all the same. */
  boolean isRewritten() {
    return isRewritten;
  }

  void markRewritten() {
    isRewritten = true;
  }

  /** A later window may still use this chunk, and must not keep this window's memory alive. */
  void forgetBytes() {
    bytes = NO_BYTES;
  }

  void placeAt(Address found) {
    address = found;
    delta = List.of();
  }

  void replaceBy(List<Supplier<Extent>> extents) {
    delta = extents;
  }

  List<Extent> delta() {
    return delta.stream().map(Supplier::get).toList();
  }

  Address address() {
    if (!address.exists()) {
      throw Refusal.invalid("windows' pages are made in order");
    }
    return address;
  }
}
