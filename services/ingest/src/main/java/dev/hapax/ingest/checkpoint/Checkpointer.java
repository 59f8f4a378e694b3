package dev.hapax.ingest.checkpoint;

import dev.hapax.ingest.accounts.RevokedKeys;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.Route;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.Ledger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a checkpoint of the catalog while it serves, and drops the ones that are no longer wanted.
 */
public final class Checkpointer {
  /** Each is a whole copy of the catalog, and keeps what it names from being collected. */
  private static final int MAX_KEPT = 7;

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final CheckpointStore store;
  private final JobBook book;
  private final JobRunner jobs;

  public Checkpointer(
      Cluster cluster, CatalogClient catalog, CheckpointStore store, JobBook book, JobRunner jobs) {
    this.cluster = cluster;
    this.catalog = catalog;
    this.store = store;
    this.book = book;
    this.jobs = jobs;
  }

  public JobRunner.Work checkpoint() {
    return new JobRunner.Work(
        Job.Kind.CHECKPOINT, 0, progress -> write(progress, _ -> true, this::spared, () -> {}));
  }

  /**
   * Returns the cycle's roots, newest first. Any other checkpoint is gone or will never be used.
   */
  public List<Checkpoint> writeForCycle(Duration grace, Progress cycle) {
    List<Checkpoint> roots = new ArrayList<>();
    long since = grace.isZero() ? Long.MAX_VALUE : cluster.time().millis() - grace.toMillis();

    jobs.runInTurn(
        new JobRunner.Work(
            Job.Kind.CHECKPOINT,
            0,
            progress ->
                roots.addAll(
                    write(progress, it -> it.getTakenMillis() > since, () -> 0, cycle::report))),
        cycle::report);
    return roots;
  }

  /**
   * Every cycle writes a checkpoint before it deletes. So one that this catalog never began means
   * that the index may point at containers that are gone, and that what looks like garbage may be
   * data.
   */
  void requireNoForeignCheckpoint() {
    long newest = store.numbers().stream().findFirst().orElse(0L);
    long begun = catalog.totals(catalog.partitions().getFirst()).getPartition().getSnapshot();
    if (newest > Math.max(begun, book.ledger().getInheritedUpTo())) {
      throw new Refusal(
          Reason.CONFLICT,
          "the blob store has checkpoint "
              + newest
              + ", which is later than this catalog: Kafka's data is an old copy, or another cluster uses the blob store. Restore from the blob store alone instead");
    }
  }

  /** Whether the catalog has changed since the newest checkpoint. */
  public boolean isBehind() {
    long newest = store.numbers().stream().findFirst().orElse(Long.MAX_VALUE);
    return catalog.partitions().stream()
        .map(route -> catalog.totals(route).getPartition())
        .anyMatch(
            partition -> partition.getSnapshot() < newest || partition.getChangedAfter() >= newest);
  }

  private List<Checkpoint> write(
      Progress progress, Predicate<Checkpoint> wanted, LongSupplier spared, Runnable betweenParts) {
    long number = progress.jobId();
    requireNoForeignCheckpoint();
    cluster.keys().refreshCheckpointKeys();
    Checkpoint.Builder draft =
        Checkpoint.newBuilder()
            .setNumber(number)
            .setId(Bytes.randomId())
            .setTakenMillis(cluster.time().millis());
    progress.phase("write", 0);
    catalog.runEverywhere(CatalogCommand.newBuilder().setOpenSnapshot(number));
    for (Route route : catalog.partitions()) {
      draft.addParts(writePartition(draft, route, progress, betweenParts));
    }
    List<Checkpoint> older =
        store.usable().stream().filter(it -> it.getNumber() < number).filter(wanted).toList();
    long sparedUpTo = spared.getAsLong();
    List<Checkpoint> kept =
        thinned(older.stream().filter(it -> it.getNumber() > sparedUpTo).toList());
    older.stream().filter(it -> it.getNumber() <= sparedUpTo).forEach(kept::add);
    Checkpoint checkpoint =
        draft.addAllKept(kept.stream().map(Checkpoint::getNumber).toList()).build();
    store.write(checkpoint);
    // Refused if a later checkpoint has begun. It may have missed this one, so none is dropped.
    catalog.runEverywhere(CatalogCommand.newBuilder().setCloseSnapshot(number));
    store.deleteOlderUnlessKept(checkpoint, sparedUpTo);
    new RevokedKeys(cluster.blobs()).deleteUnneeded(number, store.numbers(), progress::report);
    progress.add("checkpoint", number);
    progress.add("completeUpToMillis", checkpoint.getTakenMillis());
    return Stream.concat(Stream.of(checkpoint), kept.stream()).toList();
  }

  /** Returns the number of parts. */
  private int writePartition(
      Checkpoint.Builder checkpoint, Route route, Progress progress, Runnable betweenParts) {
    CatalogQuery.Scan.Builder scan =
        CatalogQuery.Scan.newBuilder().setSnapshot(checkpoint.getNumber());
    var parts = new AtomicInteger();
    do {
      Records page =
          progress.step(() -> {
            Records records =
                catalog.query(route, CatalogQuery.newBuilder().setScan(scan)).getRecords();
            if (records.getEntriesCount() > 0) {
              store.writePart(
                  checkpoint,
                  checkpoint.getPartsCount(),
                  parts.getAndIncrement(),
                  records.toBuilder().clearNext().build());
            }
            return records;
          });
      progress.advance(page.getEntriesCount());
      betweenParts.run();
      scan.setFrom(page.getNext());
    } while (!scan.getFrom().isEmpty());
    return parts.get();
  }

  /**
   * Up to which number none may go: a cycle reads them all, and an operator may be copying the
   * store.
   */
  private long spared() {
    boolean inCycle =
        book.jobs().stream()
            .anyMatch(job ->
                job.getState() == Job.State.RUNNING
                    && (job.getKind() == Job.Kind.GC || job.getKind() == Job.Kind.REENCRYPT));
    Ledger ledger = book.ledger();
    return inCycle ? Long.MAX_VALUE : ledger.getCollectionOff() ? ledger.getOffSince() : 0;
  }

  /**
   * Drops the one whose neighbours lie closest for its age, so that the gaps grow towards the past.
   */
  private List<Checkpoint> thinned(List<Checkpoint> newestFirst) {
    List<Checkpoint> kept = new ArrayList<>(newestFirst);
    long now = cluster.time().millis();
    while (kept.size() > MAX_KEPT) {
      ToDoubleFunction<Integer> gap =
          at ->
              (kept.get(at - 1).getTakenMillis() - kept.get(at + 1).getTakenMillis())
                  / (1.0 + (double) Math.abs(now - kept.get(at).getTakenMillis()));
      kept.remove(
          (int)
              IntStream.range(1, kept.size() - 1)
                  .boxed()
                  .min(Comparator.comparingDouble(gap))
                  .orElseThrow());
    }
    return kept;
  }
}
