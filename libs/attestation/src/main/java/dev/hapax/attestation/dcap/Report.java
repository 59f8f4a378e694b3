package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.util.Arrays;

/** The body of an SGX report: what the processor says about an enclave. */
record Report(ByteString bytes) {
  static final int BYTES = 384;
  static final int DATA_BYTES = 64;

  private static final int DEBUG_FLAG = 0x02;

  static ByteString padded(ByteString data) {
    return Bytes.wrap(Arrays.copyOf(data.toByteArray(), DATA_BYTES));
  }

  ByteString miscSelect() {
    return field(16, 4);
  }

  ByteString attributes() {
    return field(48, 16);
  }

  boolean isDebug() {
    return (attributes().byteAt(0) & DEBUG_FLAG) != 0;
  }

  ByteString mrEnclave() {
    return field(64, 32);
  }

  ByteString mrSigner() {
    return field(128, 32);
  }

  int productId() {
    return unsignedShort(256);
  }

  int svn() {
    return unsignedShort(258);
  }

  ByteString data() {
    return field(320, DATA_BYTES);
  }

  private ByteString field(int offset, int length) {
    return Bytes.detach(bytes.substring(offset, offset + length));
  }

  private int unsignedShort(int offset) {
    return new QuoteReader(field(offset, Short.BYTES)).unsignedShort();
  }
}
