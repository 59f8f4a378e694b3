package dev.hapax.ingest.repair;

import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.ShardStats;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Heals known damage from new uploads without waiting for a read, a scrub or a cycle. */
public final class BackgroundMender {
  private final Mender mender;
  private final ShardClient shards;

  /** By shard: its figures when the last pass began. While they stand, no donor has arrived. */
  private final Map<Integer, ShardStats> passedAt = new HashMap<>();

  private final Map<Integer, Cursor> passes = new HashMap<>();

  public BackgroundMender(Mender mender, ShardClient shards) {
    this.mender = mender;
    this.shards = shards;
  }

  /** A bounded step on each shard that has damage. For one thread. */
  public void step() {
    for (int shard = 0; shard < shards.count(); shard++) {
      if (!passes.containsKey(shard)) {
        ShardStats stats = shards.stats(shard, false);
        if (stats.getDamagedSegments() == 0 || stats.equals(passedAt.put(shard, stats))) {
          continue;
        }
      }
      Optional<Cursor> next =
          mender.mendKnown(shard, passes.getOrDefault(shard, Cursor.getDefaultInstance()));
      passes.compute(shard, (_, _) -> next.orElse(null));
    }
  }
}
