package dev.hapax.dedup.shard;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;

/** What the shards of this process have done. Work in an aborted transaction counts too. */
record ShardMetrics(
    Counter chunks, Counter lookups, Counter hits, Counter damagedValues, Counter epochs) {
  ShardMetrics(MeterRegistry metrics) {
    this(
        metrics.counter("hapax.dedup.chunks"),
        metrics.counter("hapax.dedup.index.lookups"),
        metrics.counter("hapax.dedup.index.hits"),
        metrics.counter("hapax.dedup.index.damaged"),
        metrics.counter("hapax.dedup.epochs"));
  }
}
