package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The fields of a report body, laid out without the help of the code under test. */
final class ReportDraft {
  ByteString mrEnclave = Bytes.sha256(ByteString.copyFromUtf8("enclave"));
  ByteString mrSigner = Bytes.sha256(ByteString.copyFromUtf8("signer"));
  ByteString data = ByteString.EMPTY;
  int miscSelect;

  /** Initialised and 64-bit. */
  long flags = 0x05;

  int productId;
  int svn;

  ByteString encode() {
    ByteBuffer body = ByteBuffer.allocate(384).order(ByteOrder.LITTLE_ENDIAN);
    body.putInt(16, miscSelect).putLong(48, flags).putLong(56, 0xe7);
    body.put(64, mrEnclave.toByteArray()).put(128, mrSigner.toByteArray());
    body.putShort(256, (short) productId).putShort(258, (short) svn).put(320, data.toByteArray());
    return Bytes.wrap(body.array());
  }
}
