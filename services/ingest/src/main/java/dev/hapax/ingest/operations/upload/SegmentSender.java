package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Retry;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.ShardClient;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.ShardReply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stores one write's segments and pages, and keeps up with the generations that the shards accept.
 */
public final class SegmentSender {
  /** Stands for "nothing on a shard", and is later than every generation. */
  public static final long NO_GENERATION = Long.MAX_VALUE;

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ShardClient shards;
  private final Route route;
  private final ByteString zoneId;
  private final AtomicLong latest;

  public SegmentSender(Cluster cluster, Route route, ByteString zoneId, long generation) {
    this.cluster = cluster;
    catalog = cluster.catalog();
    shards = cluster.shards();
    this.route = route;
    this.zoneId = zoneId;
    latest = new AtomicLong(generation);
  }

  public void saw(long generation) {
    latest.accumulateAndGet(generation, Math::max);
  }

  /** After a shard has refused something as outdated. */
  public void catchUp() {
    saw(catalog.totals(route).getPartition().getGeneration());
    shards.refreshLayout();
    cluster.keys().refreshZone(zoneId);
  }

  public List<Future<ShardReply.Stored>> send(int shard, int count, List<Segment> segments) {
    return shards.store(
        shard,
        SegmentBatch.newBuilder()
            .setZoneId(zoneId)
            .setGeneration(latest.get())
            .setShards(count)
            .build(),
        segments);
  }

  /** Returns the oldest generation in which one of them was pinned. */
  public long storePages(List<PageToStore> pages) {
    return pages.isEmpty()
        ? NO_GENERATION
        : Retry.whileOutdated(() -> sendPages(pages), this::catchUp);
  }

  private long sendPages(List<PageToStore> pages) {
    int count = shards.count();
    Map<Integer, List<Segment>> byShard = new TreeMap<>();
    pages.forEach(page ->
        byShard
            .computeIfAbsent(Limits.shardOf(page.getSlot(), count), _ -> new ArrayList<>())
            .add(page.getSegment()));
    List<Future<ShardReply.Stored>> pending = new ArrayList<>();
    byShard.forEach((shard, own) -> pending.addAll(send(shard, count, own)));
    return pending.stream().mapToLong(it -> await(it).getGeneration()).min().orElseThrow();
  }

  public ShardReply.Stored await(Future<ShardReply.Stored> pending) {
    ShardReply.Stored stored = CommandSender.reply(pending);
    saw(stored.getGeneration());
    return stored;
  }
}
