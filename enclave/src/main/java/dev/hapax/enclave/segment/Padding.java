package dev.hapax.enclave.segment;

import dev.hapax.chunking.Packing;

/**
 * Rounds a segment's sizes up to a multiple of a unit, where the usual padding would show how long
 * a sealed object's chunks are.
 */
public record Padding(int unit) {
  public static final Padding USUAL = new Padding(1);

  /** The size of a single chunk never shows more finely than this. */
  static final int MIN_UNIT = 4096;

  /** Room for the chunks' lengths, so that a chunk of exactly one unit does not take a second. */
  static final int SLACK = 32;

  /** With 256 shards, one unit holds the longest chunk. */
  private static final int UNIT_PER_SHARD = 256;

  /**
   * The host names the shard count, and more shards leave fewer chunks in a segment. All units are
   * multiples of each other, since two unrelated roundings would narrow a size down.
   */
  public static Padding forShards(int shards) {
    return new Padding(Math.max(MIN_UNIT, Integer.highestOneBit(UNIT_PER_SHARD * shards)));
  }

  /** Returns the padded length of a payload. */
  int of(int length) {
    return Packing.paddedLength(
        unit == 1 ? length : Math.max(1, Math.ceilDiv(length - SLACK, unit)) * unit + SLACK);
  }
}
