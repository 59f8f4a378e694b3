package dev.hapax.upkeep.collection;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.damage.DamageReports;
import dev.hapax.cluster.upkeep.CollectionPolicy;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.Exemption;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.shard.DataKey;
import dev.hapax.protocol.shard.ShardStats;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.upkeep.checkpoint.CheckpointStore;
import dev.hapax.upkeep.checkpoint.Checkpointer;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.jobs.Progress;
import dev.hapax.upkeep.jobs.ShardPasses;
import dev.hapax.upkeep.staging.Destager;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A cycle of collection: mark and sweep while uploads and reads go on, and then compaction. */
public final class Collector {
  /** Even a slow upload renews its hold every few MiB, so one that takes a day has stalled. */
  private static final Duration MAX_HOLD_AGE = Duration.ofDays(1);

  private final Cluster cluster;
  private final ShardPasses passes;
  private final Checkpointer checkpointer;
  private final CheckpointStore store;
  private final Destager destager;
  private final DamageReports reports;

  public Collector(
      Cluster cluster, Checkpointer checkpointer, CheckpointStore store, Destager destager) {
    this.cluster = cluster;
    this.destager = destager;
    passes = new ShardPasses(cluster);
    this.checkpointer = checkpointer;
    this.store = store;
    reports = new DamageReports(cluster);
  }

  public JobRunner.Work cycle(CollectionPolicy policy) {
    return new JobRunner.Work(
        Job.Kind.GC,
        policy.bytesPerSecond(),
        progress -> collect(policy, DataKey.getDefaultInstance(), progress));
  }

  /** Runs a cycle, which also rewrites the zone's containers under keys older than this one. */
  public void collect(CollectionPolicy policy, DataKey reencrypt, Progress progress) {
    long removals = cluster.state().read().getRemovals();
    expire(policy, progress);
    destager.drain(progress::report);
    // Repair comes first, since the copy that would repair a segment may be garbage itself.
    progress.phase("repair", 0);
    passes.runOnAllShards(
        ShardTask.newBuilder().setCheckDamaged(ShardPasses.all()).build(),
        progress,
        it -> progress.add("segmentsRebuilt", it.rebuilt()));
    ClusterMarkSet.inRounds(
        cluster.shards(),
        cluster.state(),
        progress,
        markSet -> markAndSweep(markSet, policy, progress));
    checkpointer.noteDeletion();

    // A removed tenant's chunks must go, however little of a container they take.
    boolean erase = removals > cluster.state().read().getRemovalsErased();
    ShardTask.Compact.Builder compact =
        ShardTask.Compact.newBuilder()
            .setMaxGarbagePercent(erase ? 0 : policy.maxGarbagePercent())
            .setReencrypt(reencrypt);
    Consumer<ShardPasses.Outcome> tally =
        outcome -> {
          progress.add("containersDeleted", outcome.containersDeleted());
          progress.add("bytesWritten", outcome.result().getBytesWritten());
          progress.add("bytesFreed", outcome.bytesDeleted() - outcome.result().getBytesWritten());
        };
    // Orphans go before compaction, which needs the room.
    progress.phase("orphans", 0);
    ShardTask orphans =
        ShardTask.newBuilder()
            .setFindOrphans(ShardTask.FindOrphans.newBuilder().setCondemn(true))
            .setLastScrub(lastScrub())
            .build();
    passes.runOnAllShards(orphans, progress, tally);
    progress.phase("compact", cluster.shards().sum(ShardStats::getContainers));
    passes.runOnAllShards(ShardTask.newBuilder().setCompact(compact).build(), progress, tally);
    if (erase) {
      // A step whose reply was lost may have condemned containers without reporting them.
      passes.runOnAllShards(orphans, progress, tally);
      cluster.state().run(JobCommand.newBuilder().setNoteErased(removals));
    }
  }

  /** The shards pin from here on, and the checkpoint has all that was accepted without a pin. */
  private void markAndSweep(ClusterMarkSet markSet, CollectionPolicy policy, Progress progress) {
    progress.phase("checkpoint", 0);
    cluster
        .catalog()
        .runEverywhere(CatalogCommand.newBuilder().setCloseBelow(markSet.generation()));
    Checkpointer.Roots roots = checkpointer.writeForCycle(policy.grace(), progress);
    progress.phase("mark", cluster.catalog().usage().stream().mapToLong(Usage::getObjects).sum());
    var marker = new Marker(store, markSet, reports, progress);
    List<Exemption> exemptions =
        marker.mark(roots, new RootWalker(cluster, markSet.shardCount(), progress, marker));
    JobCommand.Builder exempt = JobCommand.newBuilder();
    exempt.getExemptBuilder().addAllExemptions(exemptions);
    progress.phase("sweep", cluster.shards().sum(ShardStats::getSegments));
    markSet.sweep(cluster.state().run(exempt).getClusterState().getExemptionsList(), progress);
  }

  private long lastScrub() {
    return cluster.state().jobs().stream()
        .filter(job -> job.getKind() == Job.Kind.SCRUB && job.getState() == Job.State.DONE)
        .mapToLong(Job::getId)
        .max()
        .orElse(0);
  }

  private void expire(CollectionPolicy policy, Progress progress) {
    progress.phase("expire", 0);
    long now = cluster.catalog().clock().earliestMillis();
    CatalogCommand.Expire.Builder expire =
        CatalogCommand.Expire.newBuilder()
            .setHoldsBeforeMillis(now - MAX_HOLD_AGE.toMillis())
            .setUploadsBeforeMillis(
                policy.abandoned().isZero() ? Long.MAX_VALUE : now - policy.abandoned().toMillis())
            .setNode(cluster.node());
    for (Route route : cluster.catalog().partitions()) {
      do {
        CatalogReply reply =
            progress.step(
                () -> cluster.catalog().run(route, CatalogCommand.newBuilder().setExpire(expire)));
        progress.add("uploadsRemoved", reply.getCount());
        expire.setFrom(reply.getNext());
      } while (!expire.getFrom().isEmpty());
    }
  }
}
