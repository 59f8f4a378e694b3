package dev.hapax.chunking;

import java.nio.ByteBuffer;

/**
 * FastCDC (Xia et al., USENIX ATC 2016) without normalisation: skipping the minimum does its work,
 * and leaves only a third of the bytes to hash. The gear table comes from a secret, so that nobody
 * without it can tell where a known file would be cut.
 */
public final class FastCdc {
  public static final int MIN_BYTES = 16 * 1024;
  public static final int MAX_BYTES = 64 * 1024;
  public static final int SECRET_BYTES = 256 * Long.BYTES;

  /**
   * The mask has the top bits, since only they depend on all the last 64 bytes. 1 in 8,192 cuts.
   */
  private static final long MASK = -1L << (64 - 13);

  private final long[] gear = new long[256];

  public FastCdc(byte[] secret) {
    if (secret.length != SECRET_BYTES) {
      throw new IllegalArgumentException("the gear table needs " + SECRET_BYTES + " bytes");
    }
    ByteBuffer.wrap(secret).asLongBuffer().get(gear);
  }

  /**
   * Returns the length of the chunk that starts at the offset. Unless the stream ends there, at
   * least {@link #MAX_BYTES} must be available.
   */
  public int cut(byte[] data, int offset, int available) {
    return cut(data, offset, Math.min(available, MAX_BYTES), MIN_BYTES, MASK);
  }

  /** Cuts with other sizes: where the hash has zeros under the mask, or else at the maximum. */
  public int cut(byte[] data, int offset, int maxBytes, int minBytes, long mask) {
    int end = offset + maxBytes;
    long hash = 0;
    for (int i = offset + minBytes; i < end; i++) {
      hash = (hash << 1) + gear[data[i] & 0xff];
      if ((hash & mask) == 0) {
        return i + 1 - offset;
      }
    }
    return end - offset;
  }
}
