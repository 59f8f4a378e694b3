package dev.hapax.upkeep.checkpoint;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ClusterStateClient;
import dev.hapax.cluster.RevokedKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.jobs.Progress;
import dev.hapax.upkeep.staging.Destager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** Writes a checkpoint of the catalog while it serves, and drops those no longer wanted. */
public final class Checkpointer {
  /**
   * The checkpoints that a cycle keeps. Any other is gone or will never be used.
   *
   * @param whole newest first
   * @param damaged the numbers of those that cannot be read until a blob is put back
   */
  public record Roots(List<Checkpoint> whole, List<Long> damaged) {}

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final CheckpointStore store;
  private final ClusterStateClient stateClient;
  private final JobRunner jobs;
  private final Destager destager;

  /** This is the scheduled cycles' grace period, which holds between cycles too. */
  private final Duration grace;

  public Checkpointer(
      Cluster cluster, CheckpointStore store, JobRunner jobs, Duration grace, Destager destager) {
    this.cluster = cluster;
    this.destager = destager;
    catalog = cluster.catalog();
    this.store = store;
    stateClient = cluster.state();
    this.jobs = jobs;
    this.grace = grace;
  }

  public JobRunner.Work checkpoint() {
    return new JobRunner.Work(Job.Kind.CHECKPOINT, 0, this::writeBetweenCycles);
  }

  /** Writes a whole checkpoint, which is the newest of the cycle's roots. */
  public Roots writeForCycle(Duration grace, Progress cycle) {
    List<Roots> roots = new ArrayList<>();
    jobs.runInTurn(
        new JobRunner.Work(
            Job.Kind.CHECKPOINT,
            0,
            progress -> roots.add(writeForCycle(grace, progress, cycle::report))),
        cycle::report);
    return roots.getFirst();
  }

  /** A cycle, or the removal of surplus, calls this before it deletes a container. */
  public void noteDeletion() {
    store.noteDeletion(stateClient.drawNumber());
  }

  /** Checks the catalog, since Kafka may have lost recent data. Missed revocations are applied. */
  void reconcileCatalog() {
    requireCurrentCatalog();
    new RevokedKeys(cluster.blobs()).applyTo(catalog);
  }

  /**
   * Each cycle leaves a checkpoint and a note of its sweep in the blob store before it deletes. If
   * this catalog never began one of those, the index may point at chunks that are gone, and what
   * looks like garbage may be data.
   */
  private void requireCurrentCatalog() {
    long newest = store.numbers().stream().findFirst().orElse(0L);
    long swept = store.lastSweep();
    long begun = catalog.totals(catalog.partitions().getFirst()).getPartition().getSnapshot();
    ClusterState clusterState = stateClient.read();
    boolean hasLaterCheckpoint = newest > Math.max(begun, clusterState.getInheritedUpTo());
    if (hasLaterCheckpoint || swept > clusterState.getLastNumber()) {
      throw new Refusal(
          Reason.CONFLICT,
          "the blob store has "
              + (hasLaterCheckpoint ? "checkpoint " + newest : "been through a collection")
              + ", which is later than this catalog: Kafka's data is an old copy, or another cluster uses the blob store. Restore from the blob store alone instead");
    }
  }

  /** Returns whether the catalog has changed since the newest checkpoint. */
  public boolean isBehind() {
    long newest = store.numbers().stream().findFirst().orElse(Long.MAX_VALUE);
    return catalog.partitions().stream()
        .map(route -> catalog.totals(route).getPartition())
        .anyMatch(
            partition -> partition.getSnapshot() < newest || partition.getChangedAfter() >= newest);
  }

  private void writeBetweenCycles(Progress progress) {
    // A checkpoint would keep staged content for the whole grace period, without deduplication.
    destager.drain(progress::report);
    Checkpoint draft = writeParts(progress, /* mayBeDifferential= */ true, () -> {});
    List<Checkpoint> older = olderThan(draft);
    long protectedUpTo = protectedUpTo();
    List<Checkpoint> wanted =
        new CheckpointRetention(draft, older, stateClient.read().getInheritedUpTo())
            .betweenCycles(grace);
    finish(
        draft,
        older.stream()
            .filter(it -> it.getNumber() <= protectedUpTo || wanted.contains(it))
            .toList(),
        protectedUpTo,
        progress);
  }

  private Roots writeForCycle(Duration grace, Progress progress, Runnable heartbeat) {
    Checkpoint draft = writeParts(progress, /* mayBeDifferential= */ false, heartbeat);
    List<Checkpoint> kept =
        new CheckpointRetention(draft, olderThan(draft), stateClient.read().getInheritedUpTo())
            .forCycle(grace);
    LongPredicate isWhole =
        store.wholenessCheck(() -> {
          progress.report();
          heartbeat.run();
        });
    List<Checkpoint> whole = new ArrayList<>();
    List<Long> damaged = new ArrayList<>();
    for (Checkpoint checkpoint : kept) {
      if (!CheckpointStore.isUnreadable(checkpoint) && isWhole.test(checkpoint.getNumber())) {
        whole.add(checkpoint);
      } else {
        damaged.add(checkpoint.getNumber());
      }
    }
    whole.addFirst(finish(draft, kept, 0, progress));
    return new Roots(whole, damaged);
  }

  private Checkpoint writeParts(Progress progress, boolean mayBeDifferential, Runnable heartbeat) {
    reconcileCatalog();
    cluster.keys().refreshCheckpointKeys();
    Checkpoint.Builder draft =
        Checkpoint.newBuilder()
            .setNumber(progress.jobId())
            .setId(Bytes.randomId())
            .setTakenMillis(cluster.time().millis());
    progress.phase("write", 0);
    catalog.runEverywhere(CatalogCommand.newBuilder().setOpenSnapshot(draft.getNumber()));
    // The time is read only now, so that it is later than every deletion in the snapshots.
    draft.setSteadyMillis(catalog.clock().tick());

    Optional<Checkpoint> previous =
        mayBeDifferential
            ? store.newest().filter(it -> isWorthBuildingOn(it, progress))
            : Optional.empty();
    previous.ifPresent(it ->
        draft
            .setBase(baseOf(it).toBuilder().clearKept())
            .setBytes(it.hasBase() ? it.getBytes() : 0));
    for (int partition = 0; partition < catalog.partitions().size(); partition++) {
      Iterator<Records.Entry> records = snapshot(draft.getNumber(), partition, progress, heartbeat);
      if (previous.isPresent()) {
        records =
            RecordDiffs.between(
                store.entries(previous.get(), draft.getBase(), partition, progress), records);
      }
      int parts = 0;
      while (records.hasNext()) {
        Records part = RecordDiffs.nextBatch(records);
        store.writePart(draft, partition, parts++, part);
        draft.setBytes(draft.getBytes() + part.getSerializedSize());
      }
      draft.addParts(parts);
    }
    return draft.build();
  }

  /** Once the changes to a base have taken as much room as the base, a whole checkpoint follows. */
  private boolean isWorthBuildingOn(Checkpoint previous, Progress progress) {
    return previous.getNumber() < progress.jobId()
        && (previous.hasBase() ? previous.getBytes() : 0) < baseOf(previous).getBytes()
        && store.wholenessCheck(progress::report).test(previous.getNumber());
  }

  private static Checkpoint baseOf(Checkpoint checkpoint) {
    return checkpoint.hasBase() ? checkpoint.getBase() : checkpoint;
  }

  private Iterator<Records.Entry> snapshot(
      long number, int partition, Progress progress, Runnable heartbeat) {
    Function<ByteString, Records> pageFrom =
        key -> {
          CatalogQuery.Builder scan = CatalogQuery.newBuilder();
          scan.getScanBuilder().setSnapshot(number).setFrom(key);
          Records page =
              progress
                  .step(() -> catalog.query(catalog.partitions().get(partition), scan))
                  .getRecords();
          progress.advance(page.getEntriesCount());
          heartbeat.run();
          return page;
        };
    return Stream.iterate(
            Optional.of(pageFrom.apply(ByteString.EMPTY)),
            Optional::isPresent,
            page -> page.map(Records::getNext).filter(next -> !next.isEmpty()).map(pageFrom))
        .flatMap(page -> page.orElseThrow().getEntriesList().stream())
        .iterator();
  }

  private List<Checkpoint> olderThan(Checkpoint draft) {
    return store.usableOrUnreadable().stream()
        .filter(it -> it.getNumber() < draft.getNumber())
        .toList();
  }

  private Checkpoint finish(
      Checkpoint draft, List<Checkpoint> kept, long protectedUpTo, Progress progress) {
    Checkpoint checkpoint =
        draft.toBuilder().addAllKept(kept.stream().map(Checkpoint::getNumber).toList()).build();
    store.write(checkpoint);
    // A later checkpoint that has begun may have missed this one. Then this fails and drops none.
    catalog.runEverywhere(CatalogCommand.newBuilder().setCloseSnapshot(checkpoint.getNumber()));
    store.deleteOlder(checkpoint, kept, protectedUpTo);
    new RevokedKeys(cluster.blobs())
        .deleteUnneeded(checkpoint.getNumber(), store.numbers(), progress::report);
    progress.add("checkpoint", checkpoint.getNumber());
    progress.add("completeUpToMillis", checkpoint.getTakenMillis());
    return checkpoint;
  }

  /** Returns the number up to which checkpoints must stay for a cycle or an operator's copy. */
  private long protectedUpTo() {
    boolean inCycle =
        stateClient.jobs().stream()
            .anyMatch(job ->
                job.getState() == Job.State.RUNNING
                    && (job.getKind() == Job.Kind.GC || job.getKind() == Job.Kind.REENCRYPT));
    ClusterState clusterState = stateClient.read();
    return inCycle
        ? Long.MAX_VALUE
        : clusterState.getCollectionOff() ? clusterState.getOffSince() : 0;
  }
}
