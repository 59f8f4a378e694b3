package dev.hapax.enclave.privacy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.keys.Privacy;
import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;

/**
 * S2Dedup's Estimated. A sketch counts writes, and a chunk gets a new copy after t of them. Each
 * write raises the chunk's estimate, so however crowded the sketch is, no copy serves more than t.
 */
record EstimatedPolicy(Privacy.Estimated settings, int shards) implements PrivacyPolicy {
  @Override
  public long counterBytes() {
    return CountMinSketch.bytesFor(width());
  }

  @Override
  public boolean savesCounters() {
    return true;
  }

  @Override
  public Counters countIn(ByteBuffer memory, RandomGenerator random) {
    var sketch = new CountMinSketch(memory, width());
    return new Counters() {
      @Override
      public int copyFor(ByteString fingerprint) {
        return (sketch.add(fingerprint) - 1) / settings.getThreshold();
      }

      @Override
      public int newestCopy(ByteString fingerprint) {
        return Math.max(0, sketch.estimate(fingerprint) - 1) / settings.getThreshold();
      }

      @Override
      public boolean haveRoomFor(int writes) {
        return sketch.highest() <= Integer.MAX_VALUE - writes;
      }
    };
  }

  private int width() {
    return Math.ceilDiv(settings.getSketchWidth(), shards);
  }
}
