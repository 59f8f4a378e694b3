package dev.hapax.upkeep.repair;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardClient;
import dev.hapax.cluster.damage.Repairer;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.protocol.shard.ShardTaskResult;
import dev.hapax.upkeep.jobs.ShardPasses;
import java.util.HashMap;
import java.util.Map;

/** Repairs known damage from new uploads without waiting for a read, a scrub or a cycle. */
public final class BackgroundRepairer {
  private final Repairer repairer;
  private final ShardClient shards;

  /** Each shard's figures when its last pass began. While they are equal, no donor has arrived. */
  private final Map<Integer, ShardStats> passedAt = new HashMap<>();

  private final Map<Integer, Cursor> passes = new HashMap<>();

  public BackgroundRepairer(Cluster cluster) {
    repairer = new Repairer(cluster.shards());
    shards = cluster.shards();
  }

  /** Takes one bounded step on each shard that has damage. Only one thread may call this. */
  public void step() {
    for (int shard = 0; shard < shards.count(); shard++) {
      if (!passes.containsKey(shard)) {
        ShardStats stats = shards.stats(shard, false);
        if (stats.getDamagedSegments() == 0 || stats.equals(passedAt.put(shard, stats))) {
          continue;
        }
      }
      ShardTask task =
          ShardTask.newBuilder()
              .setCheckDamaged(ShardPasses.all())
              .setCursor(passes.getOrDefault(shard, Cursor.getDefaultInstance()))
              .build();
      ShardTaskResult result = shards.perform(shard, task);
      repairer.rebuild(shard, result);
      passes.compute(shard, (_, _) -> result.hasNext() ? result.getNext() : null);
    }
  }
}
