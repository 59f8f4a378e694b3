package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.keys.Privacy;
import java.util.SplittableRandom;

/**
 * TED at the key manager, as in its paper. The key manager counts a chunk's writes and says how
 * many copies it may have, and each copy has its own key. This class is not thread-safe.
 */
public final class TunedAtSource {
  private static final int MAX_WIDTH = 1 << 20;

  private final long bytes;
  private final TunedCounters counters;

  public TunedAtSource(Privacy.Tuned settings) {
    bytes = bytesFor(settings);
    counters =
        new TunedCounters(
            TableBytes.allocate(bytes),
            blowupOf(settings),
            widthOf(settings),
            new SplittableRandom());
  }

  public static long bytesFor(Privacy.Tuned settings) {
    return TunedCounters.bytesFor(blowupOf(settings), widthOf(settings));
  }

  public long bytes() {
    return bytes;
  }

  /** Counts a write, and returns the chunk's newest copy. The client's θ picks among them. */
  public int count(ByteString fingerprint) {
    var _ = counters.copyFor(fingerprint);
    return counters.newestCopy(fingerprint);
  }

  /** Key managers that disagree make extra copies, so here the ceiling is b itself. */
  private static double blowupOf(Privacy.Tuned settings) {
    return 2 * settings.getBlowup() - TunedCounters.ceilingFor(settings.getBlowup());
  }

  private static int widthOf(Privacy.Tuned settings) {
    return Math.min(settings.getSketchWidth(), MAX_WIDTH);
  }
}
