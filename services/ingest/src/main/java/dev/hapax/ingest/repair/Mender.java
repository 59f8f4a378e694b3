package dev.hapax.ingest.repair;

import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.Ids;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.Upkeep;
import dev.hapax.protocol.shard.UpkeepResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/**
 * Has segments checked. Lost chunks leave the index, and come back from any copy that has arrived
 * since.
 */
public final class Mender {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final ShardWork work;
  private final ShardClient shards;

  /** Reads of a damaged object must not crowd out everything else. */
  private final Semaphore turns = new Semaphore(2, true);

  public Mender(ShardWork work, ShardClient shards) {
    this.work = work;
    this.shards = shards;
  }

  /**
   * For a read that has failed on one of these. Returns the records of those that stay damaged, and
   * refuses as NOT_FOUND if one has no record at all.
   */
  public List<SegmentRecord> mend(List<SegmentRef> segments) {
    Waiting.acquire(turns, 1, PATIENCE, "other repairs");
    try {
      shards
          .idsByShard(segments)
          .forEach((shard, ids) ->
              work.step(
                  shard, Upkeep.newBuilder().setExamine(Ids.newBuilder().addAllIds(ids)).build()));
    } finally {
      turns.release();
    }
    return shards.records(segments).values().stream().filter(SegmentRecord::getDamaged).toList();
  }

  /** The first damaged segments that each shard knows of, without their manifests. */
  public List<SegmentRecord> knownDamage() {
    return IntStream.range(0, shards.count())
        .mapToObj(shard ->
            shards.query(shard, true, ShardQuery.newBuilder().setDamaged(Limits.MAX_LIST_ENTRIES)))
        .flatMap(it -> it.getSegmentsList().stream())
        .toList();
  }

  /** One step through the segments that a shard knows to be damaged. Returns where to go on. */
  public Optional<Cursor> mendKnown(int shard, Cursor from) {
    UpkeepResult result =
        work.step(
                shard,
                Upkeep.newBuilder().setExamineDamaged(ShardWork.all()).setCursor(from).build())
            .result();
    return result.hasNext() ? Optional.of(result.getNext()) : Optional.empty();
  }
}
