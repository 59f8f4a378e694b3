package dev.hapax.dedup.shard;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.Samples;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.calls.Rewrap;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardStats;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordImporterTest {
  private final ShardPartition shard = new ShardPartition();
  private final ByteString zone = shard.host.enclaves.newZone(Samples.exact());
  private final Directory.Batch batch =
      ShardPartition.batch(zone, shard.segmentsOf(zone, Samples.randomBytes(1, 100_000)));
  private final ByteString old = ContainerIds.draw(0, 5);

  @Test
  void aContainerThatTheRestoreMissedIsNeverAnOrphanAndIsAdoptedWhenItTurnsUp() {
    endRestore();
    assertThat(isCondemned(old)).isFalse();
    shard.restore(old, batch);
    assertThat(shard.indexEntries()).isPositive();
    assertThat(isCondemned(old)).isFalse();
  }

  @Test
  void aCondemnedContainerIsNotAdoptedAgainNorOneOfTheNewCluster() {
    shard.restore(old, Directory.Batch.getDefaultInstance());
    endRestore();
    assertThat(isCondemned(old)).isTrue();
    shard.restore(old, batch);
    shard.restore(ContainerIds.draw(0, 10), batch);
    assertThat(shard.stats()).isEqualTo(ShardStats.getDefaultInstance());
    assertThat(isCondemned(old)).isTrue();
  }

  @Test
  void whatLiesUnderARetiredKeyIsGarbageAndNoDamage() {
    shard.host.enclaves.rewrap(zone, Rewrap.newBuilder().setRotate(true));
    shard.host.enclaves.rewrap(zone, Rewrap.newBuilder().setRetireBelow(1));

    shard.restore(old, batch);
    endRestore();

    assertThat(shard.stats().getDamagedSegments()).isZero();
    assertThat(shard.indexEntries()).isZero();
    assertThat(isCondemned(old)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theLaterCopyCountsAndAPartialRepairKeepsItsOriginal(boolean laterFirst) {
    ByteString later = ContainerIds.draw(0, 6);
    Directory.Batch.Builder repaired = batch.toBuilder();
    repaired.getEntriesBuilder(0).setRevision(2).getOriginalBuilder().setContainerId(old);
    for (ByteString id : laterFirst ? List.of(later, old) : List.of(old, later)) {
      shard.restore(id, id.equals(old) ? batch : repaired.build());
    }
    endRestore();
    assertThat(
            ShardTables.SEGMENTS
                .find(shard.state, batch.getEntries(0).getSegmentId())
                .orElseThrow()
                .getLocation()
                .getContainerId())
        .isEqualTo(later);
    assertThat(shard.stats().getDamagedSegments()).isEqualTo(1);
    assertThat(isCondemned(old)).isFalse();
  }

  @Test
  void anHeirIsNotRestoredFromWhatItsParentCompactedAfterTheSplit() {
    var child = new ShardPartition(1);
    ByteString heirsZone = child.host.enclaves.newZone(Samples.exact());
    Directory.Batch.Builder shared =
        ShardPartition.batch(
            heirsZone, child.segmentsOf(heirsZone, Samples.randomBytes(1, 100_000)))
            .toBuilder();
    child.restore(old, shared.setShards(1).build());
    shared.setShards(2).getEntriesBuilder(0).setRevision(2);
    child.restore(ContainerIds.draw(0, 6), shared.build());
    assertThat(
            ShardTables.SEGMENTS
                .find(child.state, shared.getEntries(0).getSegmentId())
                .orElseThrow()
                .getLocation()
                .getContainerId())
        .isEqualTo(old);
  }

  private void endRestore() {
    shard.run(ShardCommand.newBuilder().setInheritBelow(10));
    shard.run(ShardCommand.newBuilder().setReindex(ByteString.EMPTY));
  }

  private boolean isCondemned(ByteString id) {
    return shard
            .run(ShardCommand.newBuilder().setCondemn(Ids.newBuilder().addIds(id)))
            .getCondemned()
            .getContainerIdsCount()
        == 1;
  }
}
