package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;

/** An encrypted session. Each frame opens once, and only in the order in which it was sent. */
public final class Channel {
  private final FrameCipher outgoing;
  private final FrameCipher incoming;
  private final ByteString transcript;

  Channel(FrameCipher outgoing, FrameCipher incoming, ByteString transcript) {
    this.outgoing = outgoing;
    this.incoming = incoming;
    this.transcript = transcript;
  }

  /** Covers both ephemeral keys. Whoever vouches for it is the other end of this very channel. */
  public ByteString transcript() {
    return transcript;
  }

  public synchronized ByteString send(byte[] plaintext) {
    return outgoing.encrypt(ByteString.EMPTY, Bytes.wrap(plaintext));
  }

  public synchronized ByteString receive(ByteString frame) {
    return incoming.decrypt(ByteString.EMPTY, frame);
  }
}
