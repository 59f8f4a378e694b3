package dev.hapax.ingest.collection;

import dev.hapax.ingest.checkpoint.Checkpointer;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.repair.ShardWork;
import dev.hapax.protocol.jobs.Ledger;
import dev.hapax.protocol.shard.Upkeep;

/**
 * Frees the space of chunks that uploads have written although their shard had them. Nothing has
 * ever pointed at those, so it needs no marks and no grace period.
 */
public final class SurplusCollector {
  private static final Upkeep WORK = Upkeep.newBuilder().setDropSurplus(ShardWork.all()).build();

  private final ShardClient shards;
  private final ShardWork work;
  private final JobBook book;
  private final Checkpointer checkpointer;

  public SurplusCollector(
      ShardClient shards, ShardWork work, JobBook book, Checkpointer checkpointer) {
    this.shards = shards;
    this.work = work;
    this.book = book;
    this.checkpointer = checkpointer;
  }

  /** A bounded step on one shard. Returns whether it has left any work. */
  public boolean step(int shard) {
    return shards.stats(shard, false).getSurplusContainers() > 0
        && isAllowed()
        && work.step(shard, WORK, this::prepareDeletion).result().hasNext();
  }

  public int shards() {
    return shards.refreshLayout().count();
  }

  private boolean isAllowed() {
    Ledger ledger = book.ledger();
    return !ledger.getCollectionOff() && ledger.getLayout().getNext() == 0;
  }

  /**
   * A catalog from before the note refuses to start, since its shards would look for the blobs. And
   * a copy of the store that begins after this check finds the containers that replace them.
   */
  private boolean prepareDeletion() {
    checkpointer.noteSweep();
    return isAllowed();
  }
}
