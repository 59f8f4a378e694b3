package dev.hapax.ingest.collection;

import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.ingest.repair.Damage;
import dev.hapax.ingest.repair.DamageReports;
import dev.hapax.ingest.repair.Mender;
import dev.hapax.ingest.repair.ShardWork;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.Upkeep;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * Reads every container and recipe, mends what it can, and names the objects that remain damaged.
 */
public final class Scrubber {
  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ShardClient shards;
  private final ShardWork work;
  private final JobBook book;
  private final CheckpointStore checkpoints;
  private final Mender mender;
  private final DamageReports reports;

  public Scrubber(
      Cluster cluster,
      CatalogClient catalog,
      ShardClient shards,
      ShardWork work,
      JobBook book,
      CheckpointStore checkpoints,
      Mender mender,
      DamageReports reports) {
    this.cluster = cluster;
    this.catalog = catalog;
    this.shards = shards;
    this.work = work;
    this.book = book;
    this.checkpoints = checkpoints;
    this.mender = mender;
    this.reports = reports;
  }

  public JobRunner.Work scrub(long bytesPerSecond) {
    return new JobRunner.Work(Job.Kind.SCRUB, bytesPerSecond, this::scrub);
  }

  private void scrub(Progress progress) {
    progress.phase("adopt", 0);
    work.everywhere(
        Upkeep.newBuilder().setFindOrphans(false).build(),
        progress,
        it -> progress.add("unreadableContainers", it.result().getContainersFound()));
    progress.phase("containers", shards.sum(ShardStats::getContainers));
    work.everywhere(
        Upkeep.newBuilder().setVerify(ShardWork.all()).build(),
        progress,
        outcome -> {
          progress.add("bytesRead", outcome.result().getBytesRead());
          progress.add("damagedDirectories", outcome.result().getContainersFound());
          progress.add("segmentsRebuilt", outcome.rebuilt());
        });
    progress.add("damagedObjects", 0);
    ShardSurvey.inRounds(shards, book, progress, survey -> checkObjects(survey, progress));
    progress.add("damagedSegments", shards.sum(ShardStats::getDamagedSegments));
    progress.phase("checkpoints", 0);
    LongPredicate isWhole = checkpoints.wholeOnes(progress::report);
    progress.add(
        "damagedCheckpoints",
        checkpoints.numbers().stream()
            .filter(number -> !isWhole.test(number) && checkpoints.exists(number))
            .count());
  }

  /**
   * Against the set of all that can be read, so a chunk that has gone without trace is noticed too.
   */
  private void checkObjects(ShardSurvey survey, Progress progress) {
    progress.phase("chunks", shards.sum(ShardStats::getSegments));
    survey.markSound(progress);
    progress.phase("objects", catalog.usage().stream().mapToLong(Usage::getObjects).sum());
    var findings = new Findings(survey, reports.batchOf(progress.jobId()));
    var walker =
        new RootWalker(cluster, catalog, shards, mender, survey.shardCount(), progress, findings);
    for (Route route : catalog.partitions()) {
      CatalogQuery.Scan.Builder scan = CatalogQuery.Scan.newBuilder();
      do {
        Records page =
            progress.step(
                () -> catalog.query(route, CatalogQuery.newBuilder().setScan(scan)).getRecords());
        page.getEntriesList().forEach(walker::add);
        scan.setFrom(page.getNext());
      } while (!scan.getFrom().isEmpty());
    }
    walker.flush();
    progress.add("damagedObjects", findings.reports().send());
  }

  private record Findings(ShardSurvey survey, DamageReports.Batch reports)
      implements RootWalker.Listener {
    @Override
    public boolean found(Map<Integer, Marks> marks) {
      return !survey.lacksAny(marks);
    }

    @Override
    public void damaged(Damage damage) {
      reports.add(damage);
    }
  }
}
