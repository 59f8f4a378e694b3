package dev.hapax.ingest.collection;

import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.ingest.repair.ShardWork;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.shard.Marks;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.Upkeep;
import java.util.Map;

/**
 * Reads every container and recipe, mends what it can, and names the objects that remain damaged.
 */
public final class Scrubber {
  private static final int NAMES_PER_REPORT = 200;

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ShardClient shards;
  private final ShardWork work;
  private final JobBook book;
  private final CheckpointStore checkpoints;

  public Scrubber(
      Cluster cluster,
      CatalogClient catalog,
      ShardClient shards,
      ShardWork work,
      JobBook book,
      CheckpointStore checkpoints) {
    this.cluster = cluster;
    this.catalog = catalog;
    this.shards = shards;
    this.work = work;
    this.book = book;
    this.checkpoints = checkpoints;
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
    progress.add(
        "damagedCheckpoints",
        checkpoints.numbers().stream()
            .filter(number -> !checkpoints.isWhole(number, progress) && checkpoints.exists(number))
            .count());
  }

  /**
   * Against the set of all that can be read, so a chunk that has gone without trace is noticed too.
   */
  private void checkObjects(ShardSurvey survey, Progress progress) {
    progress.phase("chunks", shards.sum(ShardStats::getSegments));
    survey.markSound(progress);
    progress.phase("objects", catalog.usage().stream().mapToLong(Usage::getObjects).sum());
    var findings = new Findings(survey, progress);
    var walker = new RootWalker(cluster, shards, survey.shardCount(), progress, findings);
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
    findings.report();
  }

  private final class Findings implements RootWalker.Listener {
    private final ShardSurvey survey;
    private final Progress progress;
    private final TenantNames tenants = new TenantNames(catalog);
    private final DamagedObjects.Builder unreported = DamagedObjects.newBuilder();

    Findings(ShardSurvey survey, Progress progress) {
      this.survey = survey;
      this.progress = progress;
    }

    @Override
    public void found(Map<Integer, Marks> marks) {
      if (survey.lacksAny(marks)) {
        throw Refusal.damaged("a chunk is lost");
      }
    }

    @Override
    public void unreadable(ObjectName owner, Refusal why) {
      unreported.addEntries(
          DamagedObjects.Entry.newBuilder()
              .setTenant(tenants.nameOf(owner.getTenantId()))
              .setBucket(owner.getBucket())
              .setKey(owner.getKey()));
      if (unreported.getEntriesCount() == NAMES_PER_REPORT) {
        report();
      }
    }

    void report() {
      if (unreported.getEntriesCount() > 0) {
        JobCommand.Report.Builder report =
            JobCommand.Report.newBuilder().setScrub(progress.jobId()).setObjects(unreported);
        progress.add(
            "damagedObjects", book.run(JobCommand.newBuilder().setReport(report)).getCount());
        unreported.clear();
      }
    }
  }
}
