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

/** A read step over as many of a volume's blocks as fit the limit on a step's segments. */
public final class BlockStep {
  private final ReadStep step;

  /** Takes at least the first block. */
  public BlockStep(List<Extent> blocks, int shards) {
    Set<ShardSegment> segments = new HashSet<>();
    step =
        new ReadStep(
            blocks.stream()
                .takeWhile(it -> {
                  if (!it.isZeros()) {
                    segments.add(ShardSegment.with(it.address(), shards));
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

  /** Caches no segment, because the client has a cache. */
  public ByteString assemble(ZoneKeys zone, List<ByteString> bodies) {
    return step.assemble(new SegmentCache(zone, new MemoryBudget("nothing", 0)), bodies);
  }
}
