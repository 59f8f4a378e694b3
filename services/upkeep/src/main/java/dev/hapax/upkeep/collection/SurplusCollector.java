package dev.hapax.upkeep.collection;

import dev.hapax.cluster.Cluster;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.upkeep.checkpoint.Checkpointer;
import dev.hapax.upkeep.jobs.ShardPasses;

/**
 * Frees the space of chunks that uploads have written although their shard had them. Nothing has
 * ever pointed at those copies, so this needs no marks and no grace period.
 */
public final class SurplusCollector {
  private static final ShardTask WORK =
      ShardTask.newBuilder().setDropSurplus(ShardPasses.all()).build();

  private final Cluster cluster;
  private final ShardPasses passes;
  private final Checkpointer checkpointer;

  public SurplusCollector(Cluster cluster, Checkpointer checkpointer) {
    this.cluster = cluster;
    passes = new ShardPasses(cluster);
    this.checkpointer = checkpointer;
  }

  /** Takes one bounded step on a shard, and returns whether work is left. */
  public boolean step(int shard) {
    return cluster.shards().stats(shard, false).getSurplusContainers() > 0
        && isAllowed()
        && passes.step(shard, WORK, this::prepareDeletion).result().hasNext();
  }

  public int shards() {
    return cluster.shards().refreshLayout().count();
  }

  private boolean isAllowed() {
    ClusterState clusterState = cluster.state().read();
    return !clusterState.getCollectionOff() && clusterState.getLayout().getNext() == 0;
  }

  /**
   * A catalog from before the note refuses to start, since its shards would look for the blobs. And
   * a copy of the store that begins after this check finds the containers that replace them.
   */
  private boolean prepareDeletion() {
    checkpointer.noteDeletion();
    return isAllowed();
  }
}
