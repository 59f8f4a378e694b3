package dev.hapax.enclave.delta;

import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.sealed.ClientMessage.Hint;
import java.util.List;

/** What the comparisons of one upload's windows share, and what each leaves for the next. */
public final class Lineage {
  final ZoneKeys zone;
  final RecipeCodec codec;
  final List<Hint> hints;

  private long drift;
  private int unlikeWindows;

  public Lineage(ZoneKeys zone, RecipeCodec codec, List<Hint> hints) {
    this.zone = zone;
    this.codec = codec;
    this.hints = hints;
  }

  /** Returns how much further on the parent is than the host expected. */
  synchronized long drift() {
    return drift;
  }

  synchronized void foundAlike(long latestDrift) {
    drift = latestDrift;
    unlikeWindows = 0;
  }

  /**
   * Returns whether a window without anchors should look. Ever fewer do while none finds a match.
   */
  synchronized boolean mayProbe() {
    return Integer.bitCount(++unlikeWindows) == 1;
  }
}
