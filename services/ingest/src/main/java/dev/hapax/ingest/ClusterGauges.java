package dev.hapax.ingest;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.jobs.SizeSample;
import dev.hapax.protocol.shard.ShardStats;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The whole cluster's figures, as metrics and as a history of its size. They are read on a
 * schedule, so that a scrape waits for no other service.
 */
final class ClusterGauges {
  private static final List<Job.Kind> SCHEDULED =
      List.of(Job.Kind.GC, Job.Kind.SCRUB, Job.Kind.CHECKPOINT, Job.Kind.LIFECYCLE);

  private static final long SAMPLE_EVERY_MILLIS = Duration.ofMinutes(1).toMillis();

  private final Cluster cluster;
  private final Map<List<String>, AtomicLong> values = new ConcurrentHashMap<>();
  private long sampledMinute;

  public ClusterGauges(Cluster cluster) {
    this.cluster = cluster;
  }

  public void refresh() {
    CatalogResult jobs = cluster.catalog().jobs();
    set("hapax.collection.on", jobs.getClusterState().getCollectionOff() ? 0 : 1);
    for (Job.Kind kind : SCHEDULED) {
      long millis =
          jobs.getJobsList().stream()
              .filter(job -> job.getKind() == kind && job.getState() == Job.State.DONE)
              .mapToLong(Job::getUpdatedMillis)
              .max()
              .orElse(jobs.getClusterState().getEstablishedMillis());
      set("hapax.job.last.done.timestamp.seconds", millis / 1000, "kind", Enums.dashed(kind));
    }
    List<CatalogResult> totals =
        cluster.catalog().partitions().stream().map(cluster.catalog()::totals).toList();
    List<Usage> usage = totals.stream().map(CatalogResult::getUsage).toList();

    set("hapax.objects", usage.stream().mapToLong(Usage::getObjects).sum());
    set("hapax.staged.bytes", totals.stream().mapToLong(it -> it.getStaging().getBytes()).sum());
    List<ShardStats> stats =
        IntStream.range(0, cluster.shards().refreshLayout().count())
            .mapToObj(it -> cluster.shards().stats(it, false))
            .toList();
    set("hapax.shards", stats.size());

    set("hapax.damaged.segments", stats.stream().mapToLong(ShardStats::getDamagedSegments).sum());
    SizeSample size =
        SizeSample.newBuilder()
            .setMillis(cluster.time().millis())
            .setLogicalBytes(usage.stream().mapToLong(Usage::getLogicalBytes).sum())
            .setDeletedBytes(totals.stream().mapToLong(CatalogResult::getDeletedBytes).sum())
            .setUploadBytes(usage.stream().mapToLong(Usage::getPartBytes).sum())
            .setCopiedBytes(usage.stream().mapToLong(Usage::getCopiedBytes).sum())
            .setUncompressedBytes(stats.stream().mapToLong(ShardStats::getUncompressedBytes).sum())
            .setStoredBytes(stats.stream().mapToLong(ShardStats::getStoredBytes).sum())
            .build();
    set("hapax.logical.bytes", size.getLogicalBytes());
    set("hapax.copied.bytes", size.getCopiedBytes());
    set("hapax.uncompressed.bytes", size.getUncompressedBytes());
    set("hapax.stored.bytes", size.getStoredBytes());
    long minute = size.getMillis() / SAMPLE_EVERY_MILLIS;
    if (minute != sampledMinute) {
      cluster
          .catalog()
          .run(
              Route.CLUSTER_STATE,
              CatalogCommand.newBuilder().setJob(JobCommand.newBuilder().setNoteSize(size)));
      sampledMinute = minute;
    }
  }

  private void set(String name, long value, String... labels) {
    values
        .computeIfAbsent(
            Stream.concat(Stream.of(name), Stream.of(labels)).toList(),
            _ -> {
              var gauge = new AtomicLong(value);
              Gauge.builder(name, gauge::get).tags(labels).register(cluster.metrics());
              return gauge;
            })
        .set(value);
  }
}
