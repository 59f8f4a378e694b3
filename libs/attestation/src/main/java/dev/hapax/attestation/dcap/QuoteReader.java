package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/** Reads a quote's little-endian fields in order and refuses to pass the end. */
final class QuoteReader {
  private final ByteString bytes;
  private int position;

  QuoteReader(ByteString bytes) {
    this.bytes = bytes;
  }

  ByteString bytes(long length) {
    Refusal.require(length <= bytes.size() - position, "the quote is truncated");
    int start = position;
    position += (int) length;
    return bytes.substring(start, position);
  }

  int unsignedShort() {
    return Short.toUnsignedInt(number(Short.BYTES).getShort());
  }

  long unsignedInt() {
    return Integer.toUnsignedLong(number(Integer.BYTES).getInt());
  }

  /** Reads a field with a 32-bit length. The field must reach exactly to the end. */
  ByteString lastField() {
    ByteString field = bytes(unsignedInt());
    Refusal.require(position == bytes.size(), "the quote's lengths disagree");
    return field;
  }

  boolean onlyZerosRemain() {
    return IntStream.range(position, bytes.size()).allMatch(i -> bytes.byteAt(i) == 0);
  }

  private ByteBuffer number(int length) {
    return bytes(length).asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
  }
}
