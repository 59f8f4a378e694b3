package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Refusals.assertRefused;
import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Segment;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A host can repeat one manifest, and begin a look-up on every shard without finishing any. */
class LookupMemoryTest {
  private final MemoryHost host = new MemoryHost(1, 0);
  private final ByteString zone = host.enclaves.newZone(exact());

  @Test
  void unfinishedLookUpsShareABudgetThatComesBack() {
    host.put(host.newName(zone), randomBytes(1, 200_000));
    int chunks = host.shards.getFirst().index.size();
    Segment segment = host.segments.values().iterator().next();
    BeginLookup.Builder largest =
        MemoryShard.written(Collections.nCopies(32_768 / chunks, segment));
    List<MemoryShard> shards =
        Stream.generate(() -> new MemoryShard(host.enclaves.dedup(), 0, 1, 0)).limit(4).toList();
    MemoryShard first = shards.getFirst();
    assertRefused(
        Reason.INVALID,
        () -> first.register(zone, Collections.nCopies(32_768 / chunks + 1, segment)));

    shards.subList(0, 2).forEach(shard -> shard.begin(zone, largest));
    assertRefused(Reason.UNAVAILABLE, () -> shards.get(2).begin(zone, largest));
    first.finish(first.begin(zone, largest));
    shards.get(2).begin(zone, largest);
    assertRefused(Reason.UNAVAILABLE, () -> shards.get(3).begin(zone, largest));
    shards.get(1).close();
    assertThat(shards.get(3).begin(zone, largest).getTagsCount()).isEqualTo(2 * chunks);
  }
}
