package dev.hapax.upkeep.jobs;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.cluster.damage.Repairer;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.protocol.shard.ShardTaskResult;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Takes a task through its steps on the shards, and deletes the containers that it frees. */
public final class ShardPasses {
  /** A step's result, the blobs that it freed, and the segments that it rebuilt. */
  public record Outcome(
      ShardTaskResult result, int containersDeleted, long bytesDeleted, int rebuilt) {}

  private final Cluster cluster;
  private final Repairer repairer;

  public ShardPasses(Cluster cluster) {
    this.cluster = cluster;
    repairer = new Repairer(cluster.shards());
  }

  public static ShardTask.All all() {
    return ShardTask.All.getDefaultInstance();
  }

  /** Runs the task to its end on every shard. */
  public void runOnAllShards(ShardTask task, Progress progress, Consumer<Outcome> listener) {
    ShardLayout layout = cluster.shards().refreshLayout();
    progress.forEachShard(
        layout.count(), shard -> runToEnd(shard, task.toBuilder(), progress, listener));
    // Only a restore, or the scrub after one, looks for containers to adopt. That comes second,
    // since an ancestor's own pass may write a container in place of a damaged one.
    if (task.hasRestore() || (task.hasFindOrphans() && !task.getFindOrphans().getCondemn())) {
      progress.forEachShard(
          layout.count(),
          shard ->
              layout
                  .ancestorsOf(shard)
                  .forEach(
                      it -> runToEnd(shard, task.toBuilder().setAncestor(it), progress, listener)));
    }
  }

  private void runToEnd(
      int shard, ShardTask.Builder task, Progress progress, Consumer<Outcome> listener) {
    Outcome outcome;
    do {
      outcome =
          progress.step(
              () -> step(shard, task.build(), () -> true),
              it -> it.result().getBytesRead() + it.result().getBytesWritten());
      progress.advance(outcome.result().getContainersSeen());
      listener.accept(outcome);
      task.setCursor(outcome.result().getNext());
    } while (outcome.result().hasNext());
  }

  /** Runs one step. If {@code mayDelete} says no, the condemned blobs are left to a cycle. */
  public Outcome step(int shard, ShardTask task, BooleanSupplier mayDelete) {
    ShardTaskResult result = cluster.shards().perform(shard, task);
    int rebuilt = repairer.rebuild(shard, result);
    List<ByteString> unneeded =
        unneededByOthers(shard, result.getCondemned().getContainerIdsList());
    if (!unneeded.isEmpty() && !mayDelete.getAsBoolean()) {
      return new Outcome(result, 0, 0, rebuilt);
    }
    unneeded.forEach(id -> cluster.blobs().delete(BlobNames.container(id)));
    return new Outcome(result, unneeded.size(), result.getCondemned().getBytes(), rebuilt);
  }

  /**
   * A split leaves a container with several shards. Each asks the others after its own condemnation
   * has committed, so the last one deletes it.
   */
  private List<ByteString> unneededByOthers(int shard, List<ByteString> condemned) {
    if (condemned.isEmpty()) {
      return condemned;
    }
    ShardLayout layout = cluster.shards().refreshLayout();
    Set<ByteString> needed = new HashSet<>();
    condemned.stream()
        .collect(Collectors.groupingBy(ContainerIds::shardOf, TreeMap::new, Collectors.toList()))
        .forEach((writer, ids) -> {
          ShardQuery.Builder needs =
              ShardQuery.newBuilder()
                  .setNeeds(
                      ShardQuery.Needs.newBuilder()
                          .addAllContainerIds(ids)
                          .setShards(layout.count()));
          layout.descendantsOf(writer).stream()
              .filter(other -> other != shard)
              .forEach(other ->
                  needed.addAll(cluster.shards().query(other, true, needs).getNeededIdsList()));
        });
    return condemned.stream().filter(id -> !needed.contains(id)).toList();
  }
}
