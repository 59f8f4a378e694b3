package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import java.nio.ByteBuffer;

/**
 * Marks the fingerprints of a tuned zone's client-encrypted chunks. {@link TunedAtSource} has made
 * each of those one copy already, so the shards must make no more of it.
 */
public final class SourceMarks {
  /** After the bytes that choose the slot. What is left of a fingerprint still has 192 bits. */
  private static final int MARK_AT = 4;

  /** "source.1" in ASCII. */
  private static final long CHUNK = 0x736f757263652e31L;

  private SourceMarks() {}

  public static ByteString markChunk(ByteString fingerprint) {
    return Bytes.wrap(ByteBuffer.wrap(fingerprint.toByteArray()).putLong(MARK_AT, CHUNK).array());
  }

  static boolean isMarked(ByteString fingerprint) {
    return Memory.longAt(fingerprint, MARK_AT) == CHUNK;
  }
}
