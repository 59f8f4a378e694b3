package dev.hapax.dedup.shard;

import dev.hapax.protocol.shard.ShardActivity;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What the shards of this process have done. Work in an aborted transaction counts too. */
public record ShardMetrics(
    MeterRegistry registry,
    Counter chunks,
    Counter lookups,
    Counter hits,
    Counter damagedValues,
    Counter epochs,
    Counter retagged,
    Counter counterLoads,
    AtomicLong tableBytes,
    Map<Integer, Long> surplusByShard,
    Map<Integer, ShardActivity> offersByShard) {
  ShardMetrics(MeterRegistry metrics) {
    this(
        metrics,
        metrics.counter("hapax.dedup.chunks"),
        metrics.counter("hapax.dedup.index.lookups"),
        metrics.counter("hapax.dedup.index.hits"),
        metrics.counter("hapax.dedup.index.damaged"),
        metrics.counter("hapax.dedup.epochs"),
        metrics.counter("hapax.dedup.index.retagged"),
        metrics.counter("hapax.dedup.counter.loads"),
        new AtomicLong(),
        new ConcurrentHashMap<>(),
        new ConcurrentHashMap<>());
    Gauge.builder("hapax.dedup.table.bytes", tableBytes, AtomicLong::get)
        .strongReference(true)
        .register(metrics);
    Gauge.builder(
            "hapax.dedup.surplus.containers",
            surplusByShard,
            it -> it.values().stream().mapToLong(Long::longValue).sum())
        .strongReference(true)
        .register(metrics);
  }

  public ShardActivity offersOn(int shard) {
    return offersByShard.getOrDefault(shard, ShardActivity.getDefaultInstance());
  }

  /** Only the shard's own thread counts for it. */
  void countOffer(int shard, int offeredChunks, int tags) {
    ShardActivity old = offersOn(shard);
    offersByShard.put(
        shard,
        old.toBuilder()
            .setOfferedChunks(old.getOfferedChunks() + offeredChunks)
            .setLookups(old.getLookups() + tags)
            .build());
  }
}
