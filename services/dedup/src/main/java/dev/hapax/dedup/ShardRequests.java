package dev.hapax.dedup;

import com.google.protobuf.ByteString;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.dedup.shard.SlotAssignments;
import dev.hapax.dedup.task.ShardTasks;
import dev.hapax.messaging.state.QueryHandler;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardActivity;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardResult;
import dev.hapax.protocol.shard.ShardTask;
import java.util.function.IntFunction;

/** Answers the direct requests to a shard's owner: read-only queries, and steps of tasks. */
public record ShardRequests(ShardTasks tasks, IntFunction<ShardActivity> activity)
    implements QueryHandler {
  /** A replay keeps each segment's location, but not the rest of its record. */
  @Override
  public boolean needsCommittedState(ByteString request) {
    if (Format.SHARD_TASK.isKindOf(request)) {
      return true;
    }
    ShardQuery query = Format.SHARD_QUERY.decode(request, ShardQuery.parser());
    return !query.hasLocate() && !query.hasStats();
  }

  @Override
  public byte[] answer(int shard, StateView state, ByteString request) {
    return Format.SHARD_TASK.isKindOf(request)
        ? Format.SHARD_TASK_RESULT.encode(
            tasks.perform(shard, state, Format.SHARD_TASK.decode(request, ShardTask.parser())))
        : Format.SHARD_RESULT.encode(
            query(shard, state, Format.SHARD_QUERY.decode(request, ShardQuery.parser())));
  }

  private ShardResult query(int shard, StateView state, ShardQuery query) {
    ShardResult.Builder result = ShardResult.newBuilder();
    switch (query.getQueryCase()) {
      case LOCATE -> locate(state, query.getLocate(), result);
      case NEEDS -> {
        SlotAssignments.requireSettledAt(state, query.getNeeds().getShards());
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
      case COPY_RECORDS -> result.setRecords(SplitRecords.page(state, query.getCopyRecords()));
      case QUERY_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown shard query");
    }
    return result.build();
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
