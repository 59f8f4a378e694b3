package dev.hapax.dedup;

import com.google.protobuf.ByteString;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.dedup.shard.Shares;
import dev.hapax.dedup.upkeep.ShardUpkeep;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardActivity;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardResult;
import java.util.function.IntFunction;

/** What a shard's owner answers directly, from committed state. */
public final class ShardQueries {
  private final ShardUpkeep upkeep;
  private final IntFunction<ShardActivity> activity;

  public ShardQueries(ShardUpkeep upkeep, IntFunction<ShardActivity> activity) {
    this.activity = activity;
    this.upkeep = upkeep;
  }

  public byte[] answer(int shard, StateView state, ByteString bytes) {
    ShardQuery query = Format.SHARD_QUERY.decode(bytes, ShardQuery.parser());
    ShardResult.Builder result = ShardResult.newBuilder();
    switch (query.getQueryCase()) {
      case LOCATE -> locate(state, query.getLocate(), result);
      case NEEDS -> {
        Shares.requireSettledAt(state, query.getNeeds().getShards());
        query.getNeeds().getContainerIdsList().stream()
            .filter(id -> ShardTables.needs(state, shard, id))
            .forEach(result::addNeededIds);
      }
      case SEGMENTS ->
          query.getSegments().getIdsList().forEach(id -> result.addSegments(segment(state, id)));
      case DAMAGED ->
          ShardTables.DAMAGED
              .page(state, ByteString.EMPTY, ByteString.EMPTY, query.getDamaged())
              .keySet()
              .forEach(id ->
                  ShardTables.SEGMENTS
                      .find(state, id)
                      .ifPresent(it -> result.addSegments(it.toBuilder().clearManifest())));
      case STATS -> {
        result.setStats(ShardTables.stats(state));
        if (query.getStats().getWithActivity()) {
          result.setActivity(activity.apply(shard));
        }
      }
      case ZONE -> result.setZone(ShardTables.zone(state, query.getZone()));
      case UPKEEP -> result.setUpkeep(upkeep.step(shard, state, query.getUpkeep()));
      case QUERY_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown shard query");
    }
    return Format.SHARD_RESULT.encode(result.build());
  }

  private static void locate(StateView state, ShardQuery.Locate query, ShardResult.Builder result) {
    for (ByteString id : query.getSegmentIdsList()) {
      SegmentRecord record =
          query.getMayBeMissing()
              ? ShardTables.SEGMENTS.find(state, id).orElse(SegmentRecord.getDefaultInstance())
              : segment(state, id);
      result.addLocations(record.getLocation());
    }
  }

  private static SegmentRecord segment(StateView state, ByteString id) {
    return ShardTables.SEGMENTS
        .find(state, id)
        .orElseThrow(
            () -> new Refusal(Reason.NOT_FOUND, "segment " + Bytes.hex(id) + " has no location"));
  }
}
