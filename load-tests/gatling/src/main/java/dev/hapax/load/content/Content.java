package dev.hapax.load.content;

import java.io.InputStream;
import java.util.Objects;

/**
 * The bytes of an object, computed from a seed at any offset, so that none has to be kept.
 *
 * <p>Each night rewrites one run in every stripe, starting where the last night's ended. The run is
 * long beside a chunk, so a store can find nearly all of what stayed the same.
 *
 * @param duplicates the share of the bytes that are as they were the night before
 */
public record Content(long seed, long size, double duplicates, int night) {
  private static final int STRIPE_WORDS = (1 << 20) / Long.BYTES;

  /** Bytes that have nothing in common with those of another seed. */
  public static Content unique(long seed, long size) {
    return new Content(seed, size, 0, 0);
  }

  public Content nextNight() {
    return new Content(seed, size, duplicates, night + 1);
  }

  public InputStream open() {
    return new ContentStream(this);
  }

  /** Writes the {@code length} bytes at {@code position} to {@code into[offset]} and on. */
  public void fill(long position, byte[] into, int offset, int length) {
    Objects.checkFromIndexSize(position, length, size);
    long end = position + length;
    while (position < end) {
      long word = position / Long.BYTES;
      long first = word - word % STRIPE_WORDS;
      long words = Math.min(STRIPE_WORDS, Math.ceilDiv(size, Long.BYTES) - first);
      long rewritten = night * Math.round((1 - duplicates) * words);
      long edge = first + rewritten % words;
      long version = rewritten / words + (word < edge ? 1 : 0);
      long runEnd = Math.min(end, (word < edge ? edge : first + words) * Long.BYTES);
      int count = (int) (runEnd - position);
      fillRun(Seeds.derive(seed, version), position, into, offset, count);
      position = runEnd;
      offset += count;
    }
  }

  private static void fillRun(long key, long position, byte[] into, int offset, int count) {
    int end = offset + count;
    int skip = (int) (position % Long.BYTES);
    for (long word = position / Long.BYTES; offset < end; word++) {
      long bits = Seeds.derive(key, word) >>> (skip * Byte.SIZE);
      for (int stop = Math.min(end, offset + Long.BYTES - skip); offset < stop; offset++) {
        into[offset] = (byte) bits;
        bits >>>= Byte.SIZE;
      }
      skip = 0;
    }
  }
}
