package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** As many of a volume's blocks as the segments of one step hold. */
public final class BlockStep {
  private final ReadStep step;

  /** It takes at least the first. */
  public BlockStep(List<Extent> blocks, int shards) {
    Set<HeldSegment> segments = new HashSet<>();
    step =
        new ReadStep(
            blocks.stream()
                .takeWhile(it -> {
                  if (!it.isZeros()) {
                    segments.add(HeldSegment.with(it.address(), shards));
                  }
                  return segments.size() <= Limits.MAX_STEP_SEGMENTS;
                })
                .toList(),
            shards,
            /* hasChecksums= */ true);
  }

  public List<SegmentRef> segments() {
    return step.describe(0).getSegmentsList();
  }

  /** Keeps no segment: the client has the cache. */
  public ByteString assemble(ZoneKeys zone, List<ByteString> bodies) {
    return step.assemble(new OpenedSegments(zone, new MemoryBudget("nothing", 0)), bodies);
  }
}
