package dev.hapax.upkeep.staging;

import dev.hapax.blobstore.DiskSpace;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Retry;
import dev.hapax.cluster.Route;
import dev.hapax.messaging.Waiting;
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
  private static final Duration TURN_TIMEOUT = Duration.ofMinutes(1);

  private final Cluster cluster;

  /** A batch takes a third of the enclave's upload handles, so a node has one at a time. */
  private final Semaphore turn = new Semaphore(1, true);

  public Destager(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Destages a batch of the partition if one is due, and returns whether another may be. */
  public boolean step(Route partition) {
    return step(partition, 0);
  }

  /**
   * Destages what waits by now. A job goes on without that if it fails, since no data is at stake.
   */
  public void drain(Runnable heartbeat) {
    try {
      for (Route partition : cluster.catalog().partitions()) {
        long end = cluster.catalog().totals(partition).getStaging().getNext();
        while (cluster.catalog().totals(partition).getStaging().getFirst() < end
            && step(partition, end)) {
          heartbeat.run();
        }
      }
    } catch (Refusal refusal) {
      LOG.warn("Small objects stay in the catalog for now: {}", refusal.getMessage());
    }
  }

  private boolean step(Route partition, long dueBelow) {
    Waiting.acquire(turn, 1, TURN_TIMEOUT, "another batch of small objects");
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
