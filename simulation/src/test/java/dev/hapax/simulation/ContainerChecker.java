package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.shard.ShardStats;
import java.nio.file.Files;
import java.util.Objects;

/**
 * Checks that each registered container is on the disk, after every step that changes a shard.
 * Reads would notice a loss only if the chunks were new and their object outlived the traffic.
 */
final class ContainerChecker {
  private final Run run;
  private final Deployment deployment;
  private final ShardStats[] checked;
  private final ByteString[] positions;

  ContainerChecker(Run run, Deployment deployment) {
    this.run = run;
    this.deployment = deployment;
    checked = new ShardStats[Operator.MAX_SHARDS];
    positions = new ByteString[checked.length];
  }

  void afterStep() {
    for (int shard = 0; shard < deployment.shards.partitions() && !run.damaged; shard++) {
      StateView state = deployment.shards.committed(shard);
      ByteString position = state.get(StateView.POSITION_KEY);
      if (Objects.equals(position, positions[shard])) {
        continue;
      }
      positions[shard] = position;
      ShardStats stats = ShardTables.stats(state);
      if (!stats.equals(checked[shard])) {
        checked[shard] = stats;
        ShardTables.CONTAINERS
            .page(state, ByteString.EMPTY, ByteString.EMPTY, Integer.MAX_VALUE)
            .forEach((id, record) -> {
              if (!record.getCondemned()) {
                requireOnDisk(id);
              }
            });
      }
    }
  }

  private void requireOnDisk(ByteString id) {
    String name = BlobNames.container(id);
    Run.check(
        Files.exists(deployment.disk.path(SimulatedBlobStore.ROOT + "/" + name)),
        "%s is registered, but gone",
        name);
  }
}
