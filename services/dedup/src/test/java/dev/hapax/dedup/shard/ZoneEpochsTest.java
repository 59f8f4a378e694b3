package dev.hapax.dedup.shard;

import static dev.hapax.enclave.rig.Samples.epochs;
import static dev.hapax.enclave.rig.Samples.exact;
import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import org.junit.jupiter.api.Test;

class ZoneEpochsTest {
  private static final ByteString DATA = randomBytes(1, 100_000);

  private final ShardPartition shard = new ShardPartition();
  private final ByteString zone = shard.host.enclaves.newZone(epochs(1_000_000, 60));

  @Test
  void pastEpochsAreDroppedInRoundsAndNothingElseIs() {
    shard.store(shard.host.enclaves.newZone(exact()), DATA);
    long others = shard.indexEntries();
    shard.store(zone, DATA);
    long chunks = shard.indexEntries() - others;
    addEntries(1, 25_000);
    shard.rotate(zone);
    shard.store(zone, DATA);

    shard.maintain();
    assertThat(shard.indexEntries()).isEqualTo(others + 2 * chunks + 5000);
    assertThat(shard.isBehind()).isTrue();
    // Neither a restart nor a further epoch may lose the place.
    shard.restart();
    assertThat(shard.rotate(zone)).isEqualTo(3);
    shard.store(zone, DATA);
    shard.maintain();
    assertThat(shard.indexEntries()).isEqualTo(others + chunks);
    assertThat(shard.zone(zone).getDropFrom()).isEmpty();
  }

  @Test
  void anEpochEndsOnTimeWithoutTrafficAndAnIdleOneDoesNot() {
    shard.store(zone, DATA);
    shard.clock.nowMillis += 59_999;
    shard.maintain();
    assertThat(shard.zone(zone).getEpoch().getNumber()).isEqualTo(1);
    assertThat(shard.isBehind()).isFalse();
    for (int round = 0; round < 5; round++) {
      shard.clock.nowMillis += 60_000;
      shard.maintain();
    }
    assertThat(shard.zone(zone).getEpoch().getNumber()).isEqualTo(2);
    assertThat(shard.indexEntries()).isZero();
  }

  /** Real ones would take 200 MiB of uploads. */
  private void addEntries(int epoch, int count) {
    for (int i = 0; i < count; i++) {
      shard.state.put(ShardTables.indexPrefix(zone, epoch).concat(Bytes.randomId()), Bytes.of(i));
    }
    ShardTables.updateStats(shard.state, it -> it.setIndexEntries(it.getIndexEntries() + count));
  }
}
