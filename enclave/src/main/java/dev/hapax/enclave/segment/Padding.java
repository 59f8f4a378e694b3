package dev.hapax.enclave.segment;

import dev.hapax.chunking.Packing;

/**
 * Rounds a segment's sizes up to a multiple of a unit, where the usual padding would show how long
 * a sealed object's chunks are.
 *
 * @param ceiling what fits in this size is not padded beyond it
 */
public record Padding(int unit, int ceiling) {
  public static final Padding USUAL = new Padding(1, Integer.MAX_VALUE);

  static final Padding THINNED = new Padding(16 * 1024, Integer.MAX_VALUE);

  /** With 256 shards, one unit holds the longest chunk. */
  private static final int UNIT_PER_SHARD = 256;

  /** For the chunks' lengths, so that a chunk of exactly one unit does not take a second. */
  private static final int SLACK = 32;

  /** The host names the count, and more shards leave fewer chunks in a segment. */
  public static Padding forShards(int shards) {
    return new Padding(UNIT_PER_SHARD * shards, Integer.MAX_VALUE);
  }

  /** The host knows the size before, so stopping there tells it nothing. */
  Padding upTo(int sizeBefore) {
    return new Padding(unit, sizeBefore);
  }

  /** What a payload of this length takes. */
  int of(int length) {
    int usual = Packing.paddedLength(length);
    if (unit == 1) {
      return usual;
    }
    int rounded =
        Packing.paddedLength(Math.max(1, Math.ceilDiv(length - SLACK, unit)) * unit + SLACK);
    return usual <= ceiling ? Math.min(rounded, ceiling) : rounded;
  }
}
