package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.ShardReply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;

/** Stores one write's segments and pages, and tracks the shards' latest generation. */
final class SegmentSender {
  /** This value means "nothing on a shard", and is later than every generation. */
  static final long NO_GENERATION = Long.MAX_VALUE;

  private final Cluster cluster;
  private final Route route;
  private final ByteString zoneId;
  private final AtomicLong latest;

  SegmentSender(Cluster cluster, Route route, ByteString zoneId, long generation) {
    this.cluster = cluster;
    this.route = route;
    this.zoneId = zoneId;
    latest = new AtomicLong(generation);
  }

  List<Future<ShardReply.Stored>> send(int shard, int count, List<Segment> segments) {
    return cluster
        .shards()
        .store(
            shard,
            SegmentBatch.newBuilder()
                .setZoneId(zoneId)
                .setGeneration(latest.get())
                .setShards(count)
                .build(),
            segments);
  }

  /** Stores the pages, and returns the oldest generation in which one of them was pinned. */
  long storePages(List<PageToStore> pages) {

    int count = cluster.shards().count();
    Map<Integer, List<Segment>> byShard = new TreeMap<>();
    pages.forEach(page ->
        byShard
            .computeIfAbsent(Limits.shardOf(page.getSlot(), count), _ -> new ArrayList<>())
            .add(page.getSegment()));
    List<Future<ShardReply.Stored>> pending = new ArrayList<>();
    byShard.forEach((shard, own) -> pending.addAll(send(shard, count, own)));
    return pending.stream()
        .mapToLong(it -> awaitStored(it).getGeneration())
        .min()
        .orElse(NO_GENERATION);
  }

  Answer awaitAnswer(Future<Answer> pending) {
    return await(pending, Answer::getGeneration);
  }

  ShardReply.Stored awaitStored(Future<ShardReply.Stored> pending) {
    return await(pending, ShardReply.Stored::getGeneration);
  }

  /** On an OUTDATED refusal, refreshes the generation, layout and keys for the retry. */
  private <T> T await(Future<T> pending, ToLongFunction<T> generation) {
    try {
      T reply = CommandSender.reply(pending);
      latest.accumulateAndGet(generation.applyAsLong(reply), Math::max);
      return reply;
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.OUTDATED);
      latest.accumulateAndGet(
          cluster.catalog().totals(route).getPartition().getGeneration(), Math::max);
      cluster.shards().refreshLayout();
      cluster.keys().refreshZone(zoneId);
      throw refusal;
    }
  }
}
