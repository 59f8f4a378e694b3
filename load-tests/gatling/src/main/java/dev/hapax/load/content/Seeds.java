package dev.hapax.load.content;

/** Makes unrelated numbers from one. */
public final class Seeds {
  private Seeds() {}

  /** Output number {@code index} of the SplitMix64 generator that starts at {@code seed}. */
  public static long derive(long seed, long index) {
    long bits = seed + (index + 1) * 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }
}
