package dev.hapax.enclave.read;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.recipe.Row;
import dev.hapax.protocol.recipe.SegmentRef;
import java.util.List;

/** A read step over as many of a volume's blocks as fit the limit on a step's segments. */
public final class BlockStep {
  private final ReadStep step;

  /** Takes at least the first block. */
  public BlockStep(List<Extent> blocks, int shards) {
    step = new ReadStep(shards, /* hasChecksums= */ true);
    for (Extent block : blocks) {
      if (!step.add(Row.of(block))) {
        break;
      }
    }
  }

  public List<SegmentRef> segments() {
    return step.describe(0).getSegmentsList();
  }

  /** Caches no segment, because the client has a cache. */
  public ByteString assemble(ZoneKeys zone, List<ByteString> bodies) {
    return step.assemble(SegmentCache.none(zone), bodies);
  }
}
