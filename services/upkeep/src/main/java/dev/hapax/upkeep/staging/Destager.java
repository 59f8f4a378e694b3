package dev.hapax.upkeep.staging;

import dev.hapax.blobstore.DiskSpace;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Retry;
import dev.hapax.cluster.Route;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.StagedVersion;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the content of small objects from their catalog records into containers. It takes hundreds
 * at a time, so they share their containers and their round trips.
 */
public final class Destager {
  private static final Logger LOG = LoggerFactory.getLogger(Destager.class);
  private static final Duration PAUSE = Duration.ofMillis(50);
  private static final long MAX_PAUSES = Duration.ofMinutes(1).dividedBy(PAUSE);

  private final Cluster cluster;

  /** A batch takes a third of the enclave's upload handles, so a node has one at a time. */
  private final Semaphore turn = new Semaphore(1);

  public Destager(Cluster cluster) {
    this.cluster = cluster;
  }

  /**
   * Destages a batch of the partition if one is due and the node has none under way. Returns
   * whether another may be due.
   */
  public boolean step(Route partition) {
    return turn.tryAcquire() && stepAndRelease(partition, 0);
  }

  /**
   * Destages what waits by now. A job goes on without that if it fails, since no data is at stake.
   */
  public void drain(Runnable heartbeat) {
    try {
      cluster.catalog().partitions().forEach(partition -> drain(partition, heartbeat));
    } catch (Refusal refusal) {
      LOG.warn("Small objects stay in the catalog for now: {}", refusal.getMessage());
    }
  }

  /** It does not queue for the turn, since the batch that has it may finish the work, or hang. */
  private void drain(Route partition, Runnable heartbeat) {
    long end = cluster.catalog().totals(partition).getStaging().getNext();
    long pauses = 0;
    while (cluster.catalog().totals(partition).getStaging().getFirst() < end) {
      if (turn.tryAcquire()) {
        if (!stepAndRelease(partition, end)) {
          return;
        }
      } else if (pauses++ < MAX_PAUSES) {
        cluster.time().pause(PAUSE);
      } else {
        throw Refusal.unavailable("gave up waiting for another batch of small objects");
      }
      heartbeat.run();
    }
  }

  private boolean stepAndRelease(Route partition, long dueBelow) {
    try {
      return stepInTurn(partition, dueBelow);
    } finally {
      turn.release();
    }
  }

  private boolean stepInTurn(Route partition, long dueBelow) {
    return Retry.whileOutdated(() -> {
      CatalogQuery.Builder query = CatalogQuery.newBuilder();
      query
          .getNextStagedBuilder()
          .setNode(cluster.node().getName())
          .setSteadyMillis(cluster.catalog().clock().steadyMillis())
          .setDueBelow(dueBelow);
      CatalogResult due = cluster.catalog().queryStale(partition, query);
      return due.getStagedCount() > 0 && destage(partition, due);
    });
  }

  /** Returns false if every version of the batch has to be tried again. */
  private boolean destage(Route partition, CatalogResult due) {
    long bytes = due.getStagedList().stream().mapToLong(StagedVersion::getSize).sum();
    try (DiskSpace.Claim _ = cluster.room().claim(bytes);
        var batch = new DestagedBatch(cluster, due.getPartition().getGeneration())) {
      due.getStagedList().forEach(batch::add);
      CatalogCommand.Destage command = batch.store();
      cluster.catalog().run(partition, CatalogCommand.newBuilder().setDestage(command));
      return batch.hasMadeProgress();
    }
  }
}
