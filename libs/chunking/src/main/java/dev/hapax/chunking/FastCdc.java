package dev.hapax.chunking;

import java.nio.ByteBuffer;

/**
 * FastCDC (Xia et al., USENIX ATC 2016) with normalisation level 2. The gear table comes from a
 * secret, so that nobody without it can tell where a known file would be cut.
 */
public final class FastCdc {
  public static final int MIN_BYTES = 4 * 1024;
  public static final int NORMAL_BYTES = 8 * 1024;
  public static final int MAX_BYTES = 16 * 1024;
  public static final int SECRET_BYTES = 256 * Long.BYTES;

  // The top bits, because only they depend on all of the last 64 bytes.
  private static final long STRICT_MASK = -1L << (64 - 15);
  private static final long EASY_MASK = -1L << (64 - 11);

  private final long[] gear = new long[256];

  public FastCdc(byte[] secret) {
    if (secret.length != SECRET_BYTES) {
      throw new IllegalArgumentException("the gear table needs " + SECRET_BYTES + " bytes");
    }
    ByteBuffer.wrap(secret).asLongBuffer().get(gear);
  }

  /**
   * The length of the chunk that starts at the offset. Unless the stream ends there, at least
   * {@link #MAX_BYTES} must be available.
   */
  public int cut(byte[] data, int offset, int available) {
    if (available <= MIN_BYTES) {
      return available;
    }
    int normalEnd = offset + Math.min(available, NORMAL_BYTES);
    int end = offset + Math.min(available, MAX_BYTES);
    long hash = 0;
    for (int i = offset + MIN_BYTES; i < normalEnd; i++) {
      hash = (hash << 1) + gear[data[i] & 0xff];
      if ((hash & STRICT_MASK) == 0) {
        return i + 1 - offset;
      }
    }
    for (int i = normalEnd; i < end; i++) {
      hash = (hash << 1) + gear[data[i] & 0xff];
      if ((hash & EASY_MASK) == 0) {
        return i + 1 - offset;
      }
    }
    return end - offset;
  }
}
