package dev.hapax.enclave.keys;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.Platform;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Evidence;
import dev.hapax.protocol.keys.Role;

/** What the two ends of a key session show each other. */
final class SessionProofs {
  private SessionProofs() {}

  static Handshake handshake() {
    return new Handshake("hapax key session 1");
  }

  static Frame frame(long session, ByteString bytes) {
    return Frame.newBuilder()
        .setSession(session)
        .setBytes(Bytes.wrap(Format.HANDSHAKE.header()).concat(bytes))
        .build();
  }

  static ByteString content(Frame frame) {
    return Format.HANDSHAKE.body(frame.getBytes());
  }

  /** The transcript, then a hash that names the speaker so that a proof cannot be reflected. */
  static ByteString reportData(Channel channel, Role speaker) {
    return channel
        .transcript()
        .concat(Bytes.sha256(ByteString.copyFromUtf8("hapax role " + speaker.getNumber())));
  }

  static void requireSameCode(Platform platform, Evidence evidence, ByteString reportData) {
    ByteString measurement = platform.verify(evidence, reportData);
    if (!measurement.equals(platform.measurement())) {
      throw new Refusal(Reason.FORBIDDEN, "the other enclave runs another build");
    }
  }
}
