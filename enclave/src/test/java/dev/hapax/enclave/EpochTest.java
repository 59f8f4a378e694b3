package dev.hapax.enclave;

import static dev.hapax.enclave.rig.Samples.epochs;
import static dev.hapax.enclave.rig.Samples.flip;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.MemoryHost;
import dev.hapax.enclave.rig.MemoryShard;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.shard.Epoch;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EpochTest {
  private static final ByteString DATA = randomBytes(1, 600_000);

  // Top-k is on, to show that it carries nothing from one epoch into the next.
  private final MemoryHost host = new MemoryHost(1, 1000);
  private final MemoryShard shard = host.shards.getFirst();
  private final ByteString zone = host.enclaves.newZone(epochs(1_000_000, 60));
  private final ObjectName name = host.newName(zone);

  @Test
  void noTagOccursInTwoEpochsAndOldObjectsStillRead() {
    Recipe old = host.put(name, DATA);
    List<ByteString> before = shard.lookups.getLast().getTagsList();
    shard.rotate(zone);
    host.put(name, DATA);
    assertThat(shard.lookups.getLast().getTagsList())
        .hasSameSizeAs(before)
        .doesNotContainAnyElementsOf(before);
    assertThat(shard.epoch(zone).getNumber()).isEqualTo(2);
    assertThat(host.get(name, old)).isEqualTo(DATA);
  }

  @Test
  void anEpochEndsWhenItsTimeIsUp() {
    host.put(name, DATA);
    long once = host.segmentBytes();
    shard.nowMillis += 59_999;
    host.put(name, DATA);
    assertThat(host.segmentBytes()).isEqualTo(once);
    assertThat(shard.epoch(zone).getDueMillis()).isEqualTo(++shard.nowMillis);
    host.put(name, DATA);
    assertThat(host.segmentBytes()).isEqualTo(2 * once);
  }

  @Test
  void anEpochEndsAfterItsChunks() {
    // Up to 4 KiB of a stream is never cut, so each of these is one chunk.
    ByteString counted = host.enclaves.newZone(epochs(3, 60));
    ObjectName its = host.newName(counted);
    List<Integer> numbers = new ArrayList<>();
    for (int seed = 0; seed < 7; seed++) {
      host.put(its, randomBytes(seed, 4097));
      numbers.add(shard.epoch(counted).getNumber());
    }
    assertThat(numbers).containsExactly(1, 1, 1, 2, 2, 2, 3);
  }

  @Test
  void aDamagedEpochStartsANewOne() {
    host.put(name, DATA);
    Epoch epoch = shard.epoch(zone);
    shard.epochs.put(zone, epoch.toBuilder().setBox(flip(epoch.getBox(), 30)).build());
    assertThat(host.get(name, host.put(name, DATA))).isEqualTo(DATA);
    assertThat(shard.epoch(zone).getNumber()).isEqualTo(2);
  }
}
