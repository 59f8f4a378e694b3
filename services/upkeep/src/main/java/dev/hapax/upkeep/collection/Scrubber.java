package dev.hapax.upkeep.collection;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.damage.Damage;
import dev.hapax.cluster.damage.DamageReports;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.upkeep.checkpoint.CheckpointStore;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.jobs.Progress;
import dev.hapax.upkeep.jobs.ShardPasses;
import dev.hapax.upkeep.staging.Destager;
import java.util.Map;
import java.util.function.LongPredicate;

/** Reads every container and recipe, repairs what it can, and names the objects still damaged. */
public final class Scrubber {
  private final Cluster cluster;
  private final ShardPasses passes;
  private final CheckpointStore checkpoints;
  private final Destager destager;

  private final DamageReports reports;

  public Scrubber(Cluster cluster, CheckpointStore checkpoints, Destager destager) {
    this.cluster = cluster;
    this.destager = destager;
    passes = new ShardPasses(cluster);
    this.checkpoints = checkpoints;

    reports = new DamageReports(cluster);
  }

  public JobRunner.Work scrub(long bytesPerSecond) {
    return new JobRunner.Work(Job.Kind.SCRUB, bytesPerSecond, this::scrub);
  }

  private void scrub(Progress progress) {
    // A staged object may have the chunks that repair another.
    destager.drain(progress::report);
    progress.phase("adopt", 0);
    passes.runOnAllShards(
        ShardTask.newBuilder()
            .setFindOrphans(ShardTask.FindOrphans.newBuilder().setCondemn(false))
            .build(),
        progress,
        it -> progress.add("unreadableContainers", it.result().getContainersFound()));
    progress.phase("containers", cluster.shards().sum(ShardStats::getContainers));
    passes.runOnAllShards(
        ShardTask.newBuilder().setVerify(ShardPasses.all()).build(),
        progress,
        outcome -> {
          progress.add("bytesRead", outcome.result().getBytesRead());
          progress.add("damagedDirectories", outcome.result().getContainersFound());
          progress.add("segmentsRebuilt", outcome.rebuilt());
        });
    progress.add("damagedObjects", 0);
    ClusterMarkSet.inRounds(
        cluster.shards(), cluster.state(), progress, markSet -> checkObjects(markSet, progress));
    progress.add("damagedSegments", cluster.shards().sum(ShardStats::getDamagedSegments));
    progress.phase("checkpoints", 0);
    LongPredicate isWhole = checkpoints.wholenessCheck(progress::report);
    progress.add(
        "damagedCheckpoints",
        checkpoints.numbers().stream()
            .filter(number -> !isWhole.test(number) && checkpoints.exists(number))
            .count());
  }

  /** Checks each recipe against the set of readable chunks, which also finds vanished ones. */
  private void checkObjects(ClusterMarkSet markSet, Progress progress) {
    progress.phase("chunks", cluster.shards().sum(ShardStats::getSegments));
    markSet.markReadable(progress);
    progress.phase(
        "objects", cluster.catalog().usage().stream().mapToLong(Usage::getObjects).sum());
    var findings = new Findings(markSet, reports.batchOf(progress.jobId()));
    var walker = new RootWalker(cluster, markSet.shardCount(), progress, findings);
    for (Route route : cluster.catalog().partitions()) {
      CatalogQuery.Scan.Builder scan = CatalogQuery.Scan.newBuilder();
      do {
        Records page =
            progress.step(() ->
                cluster
                    .catalog()
                    .query(route, CatalogQuery.newBuilder().setScan(scan))
                    .getRecords());
        page.getEntriesList().forEach(walker::add);
        scan.setFrom(page.getNext());
      } while (!scan.getFrom().isEmpty());
    }
    walker.flush();
    progress.add("damagedObjects", findings.reports().send());
  }

  private record Findings(ClusterMarkSet markSet, DamageReports.Batch reports)
      implements RootWalker.Listener {
    @Override
    public boolean found(Map<Integer, Marks> marks) {
      return !markSet.lacksAny(marks);
    }

    @Override
    public void damaged(Damage damage) {
      reports.add(damage);
    }
  }
}
