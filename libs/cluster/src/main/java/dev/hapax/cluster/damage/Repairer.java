package dev.hapax.cluster.damage;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.ShardClient;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.SegmentRepair;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.protocol.shard.ShardTaskResult;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Has shards check segments, and rebuild damaged ones from copies that uploads have stored. */
public record Repairer(ShardClient shards) {
  /**
   * Examines segments after a read has failed on one. Returns the records of those that stay
   * damaged, and refuses as NOT_FOUND if one has no record at all.
   */
  public List<SegmentRecord> repair(List<SegmentRef> segments) {

    shards
        .idsByShard(segments)
        .forEach((shard, ids) ->
            rebuild(
                shard,
                shards.perform(
                    shard,
                    ShardTask.newBuilder()
                        .setCheckSegments(Ids.newBuilder().addAllIds(ids))
                        .build())));

    return shards.records(segments).values().stream().filter(SegmentRecord::getDamaged).toList();
  }

  /** Returns the first damaged segments that each shard knows of, without their manifests. */
  public List<SegmentRecord> knownDamage() {
    return IntStream.range(0, shards.count())
        .mapToObj(shard ->
            shards.query(shard, true, ShardQuery.newBuilder().setDamaged(Limits.MAX_LIST_ENTRIES)))
        .flatMap(it -> it.getSegmentsList().stream())
        .toList();
  }

  /** Rebuilds the damaged segments that a step has found donors for, and returns how many. */
  public int rebuild(int shard, ShardTaskResult found) {
    int rebuilt = 0;
    for (SegmentRepair repair : found.getRepairsList()) {
      long written = 0;
      for (List<ByteString> donors :
          repair.getDonorIdsList().stream()
              .gather(Gatherers.windowFixed(Limits.MAX_DONORS))
              .toList()) {
        SegmentRepair.Builder part = repair.toBuilder().clearDonorIds().addAllDonorIds(donors);
        written +=
            shards
                .perform(shard, ShardTask.newBuilder().setRebuild(part).build())
                .getBytesWritten();
      }
      rebuilt += written > 0 ? 1 : 0;
    }
    return rebuilt;
  }
}
