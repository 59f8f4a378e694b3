package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.nio.ByteBuffer;

/**
 * Flags the fingerprints of a tuned zone's client-encrypted chunks. {@link TunedAtSource} has
 * already chosen a copy for each of them, so the shards must make no further copies.
 */
public final class CountedAtSource {
  /** The flag follows the bytes that choose the slot. The fingerprint keeps 192 bits. */
  private static final int FLAG_AT = 4;

  /** The flag is "source.1" in ASCII. */
  private static final long FLAG = 0x736f757263652e31L;

  private CountedAtSource() {}

  public static ByteString flag(ByteString fingerprint) {
    return Bytes.wrap(ByteBuffer.wrap(fingerprint.toByteArray()).putLong(FLAG_AT, FLAG).array());
  }

  static boolean isFlagged(ByteString fingerprint) {
    return TableBytes.longAt(fingerprint, FLAG_AT) == FLAG;
  }
}
