package dev.hapax.sdk.transport;

import dev.hapax.crypto.Aead;
import dev.hapax.crypto.CipherWarmUp;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.sdk.ObjectInfo;
import java.nio.ByteBuffer;

/**
 * A read in a session. A box opens only at its own position, so the host cannot drop, repeat or
 * reorder one.
 */
final class SessionReading implements Transfers.Reading {
  private final SessionPool sessions;
  private final EnclaveSession session;
  private final ObjectInfo info;
  private final Aead aead;
  private final SessionTransfers.Decoder decoder;
  private final long end;
  private long received;
  private ByteBuffer unread = ByteBuffer.allocate(0);

  SessionReading(
      SessionPool sessions,
      EnclaveSession session,
      ObjectInfo info,
      Aead aead,
      SessionTransfers.Decoder decoder,
      long start,
      long length) {
    this.sessions = sessions;
    this.session = session;
    this.info = info;
    this.aead = aead;
    this.decoder = decoder;
    received = start;
    end = start + Math.clamp(info.size() - start, 0, length);
    CipherWarmUp.forTransferOf(end - start);
  }

  @Override
  public ObjectInfo info() {
    return info;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    if (!unread.hasRemaining()) {
      unread =
          decoder.decode(
              aead.decrypt(Format.SEALED_DATA, session.socket().receive(), Bytes.of(received)),
              received);
      received += unread.remaining();
    }
    int taken = Math.min(length, unread.remaining());
    unread.get(buffer, offset, taken);
    return taken;
  }

  @Override
  public void close() {
    if (received == end) {
      sessions.giveBack(session);
    } else {
      session.close();
    }
  }
}
