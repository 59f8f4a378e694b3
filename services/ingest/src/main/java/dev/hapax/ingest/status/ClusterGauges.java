package dev.hapax.ingest.status;

import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.shard.ShardStats;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The whole cluster's figures as metrics. They are read on a schedule, so that a scrape waits for
 * no other service.
 */
public final class ClusterGauges {
  private static final List<Job.Kind> SCHEDULED =
      List.of(Job.Kind.GC, Job.Kind.SCRUB, Job.Kind.CHECKPOINT, Job.Kind.LIFECYCLE);

  private final CatalogClient catalog;
  private final ShardClient shards;
  private final MeterRegistry metrics;
  private final Map<List<String>, AtomicLong> values = new ConcurrentHashMap<>();

  public ClusterGauges(CatalogClient catalog, ShardClient shards, MeterRegistry metrics) {
    this.catalog = catalog;
    this.shards = shards;
    this.metrics = metrics;
  }

  public void refresh() {
    CatalogResult book = catalog.jobs();
    set("hapax.collection.on", book.getLedger().getCollectionOff() ? 0 : 1);
    for (Job.Kind kind : SCHEDULED) {
      long millis =
          book.getJobsList().stream()
              .filter(job -> job.getKind() == kind && job.getState() == Job.State.DONE)
              .mapToLong(Job::getUpdatedMillis)
              .max()
              .orElse(book.getLedger().getEstablishedMillis());
      set("hapax.job.last.done.timestamp.seconds", millis / 1000, "kind", Enums.dashed(kind));
    }
    List<Usage> usage = catalog.usage();
    set("hapax.logical.bytes", usage.stream().mapToLong(Usage::getLogicalBytes).sum());
    set("hapax.objects", usage.stream().mapToLong(Usage::getObjects).sum());
    List<ShardStats> stats =
        IntStream.range(0, shards.refreshLayout().count())
            .mapToObj(it -> shards.stats(it, false))
            .toList();
    set("hapax.shards", stats.size());
    set("hapax.stored.bytes", stats.stream().mapToLong(ShardStats::getStoredBytes).sum());
    set("hapax.damaged.segments", stats.stream().mapToLong(ShardStats::getDamagedSegments).sum());
  }

  private void set(String name, long value, String... labels) {
    values
        .computeIfAbsent(
            Stream.concat(Stream.of(name), Stream.of(labels)).toList(),
            _ -> {
              var gauge = new AtomicLong(value);
              Gauge.builder(name, gauge::get).tags(labels).register(metrics);
              return gauge;
            })
        .set(value);
  }
}
