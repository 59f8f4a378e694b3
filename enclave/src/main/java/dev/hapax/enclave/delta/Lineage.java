package dev.hapax.enclave.delta;

import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.sealed.ClientMessage.Hint;
import java.util.List;

/** What the comparisons of one upload's windows share, and what each leaves for the next. */
public final class Lineage {
  // After a probe that finds nothing, this many windows make none. The pause doubles each time.
  private static final int MIN_PAUSE = 2;
  private static final int MAX_PAUSE = 16;

  final ZoneKeys zone;
  final RecipeCodec codec;
  final List<Hint> hints;

  private long drift;
  private int pause;
  private int windowsToSkip;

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
    pause = 0;
    windowsToSkip = 0;
  }

  synchronized void foundUnlike() {
    pause = Math.clamp(2L * pause, MIN_PAUSE, MAX_PAUSE);
    windowsToSkip = pause;
  }

  /** Returns whether the next window should look at the parent without any sign of likeness. */
  synchronized boolean mayProbe() {
    windowsToSkip = Math.max(windowsToSkip - 1, -1);
    return windowsToSkip < 0;
  }
}
