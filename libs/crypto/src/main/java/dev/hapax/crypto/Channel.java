package dev.hapax.crypto;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;

/** An encrypted session. Each frame decrypts once, and only in the order in which it was sent. */
public final class Channel {
  private final FrameCipher outgoing;
  private final FrameCipher incoming;
  private final ByteString transcript;

  Channel(FrameCipher outgoing, FrameCipher incoming, ByteString transcript) {
    this.outgoing = outgoing;
    this.incoming = incoming;
    this.transcript = transcript;
  }

  /**
   * The transcript covers both ephemeral keys, so whoever vouches for it is this channel's peer.
   */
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
