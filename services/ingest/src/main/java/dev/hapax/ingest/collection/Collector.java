package dev.hapax.ingest.collection;

import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.ingest.checkpoint.Checkpointer;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.ingest.repair.DamageReports;
import dev.hapax.ingest.repair.Mender;
import dev.hapax.ingest.repair.ShardWork;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.Exemption;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.shard.DataKey;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.Upkeep;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A cycle of collection: mark and sweep while uploads and reads go on, and then compaction. */
public final class Collector {
  /** A running upload commits a page for every 256 KiB at the slowest. */
  private static final Duration MAX_HOLD_AGE = Duration.ofDays(1);

  /**
   * How a cycle runs.
   *
   * @param grace for this long after its deletion, what a checkpoint holds stays restorable
   * @param abandoned a multipart upload that got no part for this long is removed
   * @param maxGarbagePercent a container with more garbage is rewritten
   * @param bytesPerSecond 0 for no limit
   */
  public record Policy(
      Duration grace, Duration abandoned, int maxGarbagePercent, long bytesPerSecond) {}

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ShardClient shards;
  private final ShardWork work;
  private final JobBook book;
  private final Checkpointer checkpointer;
  private final CheckpointStore store;
  private final Mender mender;
  private final DamageReports reports;

  public Collector(
      Cluster cluster,
      CatalogClient catalog,
      ShardClient shards,
      ShardWork work,
      JobBook book,
      Checkpointer checkpointer,
      CheckpointStore store,
      Mender mender,
      DamageReports reports) {
    this.cluster = cluster;
    this.catalog = catalog;
    this.shards = shards;
    this.work = work;
    this.book = book;
    this.checkpointer = checkpointer;
    this.store = store;
    this.mender = mender;
    this.reports = reports;
  }

  public JobRunner.Work cycle(Policy policy) {
    return new JobRunner.Work(
        Job.Kind.GC,
        policy.bytesPerSecond(),
        progress -> collect(policy, DataKey.getDefaultInstance(), progress));
  }

  /**
   * The cycle also rewrites every container that has the zone's chunks under an older key than
   * this.
   */
  public void collect(Policy policy, DataKey reencrypt, Progress progress) {
    long removals = book.ledger().getRemovals();
    expire(policy, progress);
    // First, since the copy that would heal a segment may be garbage itself.
    progress.phase("mend", 0);
    work.everywhere(
        Upkeep.newBuilder().setExamineDamaged(ShardWork.all()).build(),
        progress,
        it -> progress.add("segmentsRebuilt", it.rebuilt()));
    ShardSurvey.inRounds(shards, book, progress, survey -> markAndSweep(survey, policy, progress));
    checkpointer.noteSweep();

    // A removed tenant's chunks must go, however little of a container they take.
    boolean erase = removals > book.ledger().getRemovalsErased();
    Upkeep.Compact.Builder compact =
        Upkeep.Compact.newBuilder()
            .setMaxGarbagePercent(erase ? 0 : policy.maxGarbagePercent())
            .setReencrypt(reencrypt);
    Consumer<ShardWork.Outcome> tally =
        outcome -> {
          progress.add("containersDeleted", outcome.containersDeleted());
          progress.add("bytesWritten", outcome.result().getBytesWritten());
          progress.add("bytesFreed", outcome.bytesDeleted() - outcome.result().getBytesWritten());
        };
    // Before compaction, which needs room.
    progress.phase("orphans", 0);
    work.everywhere(
        Upkeep.newBuilder().setFindOrphans(true).setLastScrub(lastScrub()).build(),
        progress,
        tally);
    progress.phase("compact", shards.sum(ShardStats::getContainers));
    work.everywhere(Upkeep.newBuilder().setCompact(compact).build(), progress, tally);
    if (erase) {
      book.run(JobCommand.newBuilder().setNoteErased(removals));
    }
  }

  /**
   * The shards pin from here on. Whatever the catalog accepts without a pin is in the checkpoint.
   */
  private void markAndSweep(ShardSurvey survey, Policy policy, Progress progress) {
    progress.phase("checkpoint", 0);
    catalog.runEverywhere(CatalogCommand.newBuilder().setCloseBelow(survey.generation()));
    Checkpointer.Roots roots = checkpointer.writeForCycle(policy.grace(), progress);
    progress.phase("mark", catalog.usage().stream().mapToLong(Usage::getObjects).sum());
    var marker = new Marker(store, survey, reports, progress);
    List<Exemption> exemptions =
        marker.mark(
            roots,
            new RootWalker(
                cluster, catalog, shards, mender, survey.shardCount(), progress, marker));
    JobCommand.Builder exempt = JobCommand.newBuilder();
    exempt.getExemptBuilder().addAllExemptions(exemptions);
    progress.phase("sweep", shards.sum(ShardStats::getSegments));
    survey.sweep(book.run(exempt).getLedger().getExemptionsList(), progress);
  }

  private long lastScrub() {
    return book.jobs().stream()
        .filter(job -> job.getKind() == Job.Kind.SCRUB && job.getState() == Job.State.DONE)
        .mapToLong(Job::getId)
        .max()
        .orElse(0);
  }

  private void expire(Policy policy, Progress progress) {
    progress.phase("expire", 0);
    long now = catalog.clock().earliestMillis();
    CatalogCommand.Expire.Builder expire =
        CatalogCommand.Expire.newBuilder()
            .setHoldsBeforeMillis(now - MAX_HOLD_AGE.toMillis())
            .setUploadsBeforeMillis(
                policy.abandoned().isZero() ? Long.MAX_VALUE : now - policy.abandoned().toMillis())
            .setNode(cluster.node());
    for (Route route : catalog.partitions()) {
      do {
        CatalogReply reply =
            progress.step(() -> catalog.run(route, CatalogCommand.newBuilder().setExpire(expire)));
        progress.add("uploadsRemoved", reply.getCount());
        expire.setFrom(reply.getNext());
      } while (!expire.getFrom().isEmpty());
    }
  }
}
