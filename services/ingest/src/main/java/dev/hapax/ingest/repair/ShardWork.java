package dev.hapax.ingest.repair;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.ingest.cluster.Attempts;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.cluster.ShardLayout;
import dev.hapax.ingest.jobs.Progress;
import dev.hapax.messaging.CommandSender;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.Upkeep;
import dev.hapax.protocol.shard.UpkeepResult;
import dev.hapax.protocol.shard.Wound;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Has a shard's owner prepare steps of work on its blobs, and sees each step's commands through.
 */
public final class ShardWork {
  /** A step's result, the blobs that it freed, and the segments that it rebuilt. */
  public record Outcome(
      UpkeepResult result, int containersDeleted, long bytesDeleted, int rebuilt) {}

  private final ShardClient shards;
  private final BlobStore blobs;

  public ShardWork(Cluster cluster, ShardClient shards) {
    this.shards = shards;
    blobs = cluster.blobs();
  }

  public static Upkeep.All all() {
    return Upkeep.All.getDefaultInstance();
  }

  /** Takes the work to its end on every shard. */
  public void everywhere(Upkeep work, Progress progress, Consumer<Outcome> listener) {
    ShardLayout layout = shards.refreshLayout();
    progress.forEachShard(
        layout.count(), shard -> toItsEnd(shard, work.toBuilder(), progress, listener));
    // Only a restore, or the scrub after one, looks for containers to adopt. That comes second,
    // since a forebear's own pass may write a container in place of a damaged one.
    if (work.hasRestore() || (work.hasFindOrphans() && !work.getFindOrphans())) {
      progress.forEachShard(
          layout.count(),
          shard ->
              layout
                  .forebearsOf(shard)
                  .forEach(
                      it -> toItsEnd(shard, work.toBuilder().setForebear(it), progress, listener)));
    }
  }

  private void toItsEnd(
      int shard, Upkeep.Builder work, Progress progress, Consumer<Outcome> listener) {
    Outcome outcome;
    do {
      outcome =
          progress.step(
              () -> step(shard, work.build()),
              it -> it.result().getBytesRead() + it.result().getBytesWritten());
      progress.advance(outcome.result().getContainersSeen());
      listener.accept(outcome);
      work.setCursor(outcome.result().getNext());
    } while (outcome.result().hasNext());
  }

  /**
   * A step whose container is refused, say for a key that was rotated meanwhile, is prepared again.
   */
  public Outcome step(int shard, Upkeep work) {
    return step(shard, work, () -> true);
  }

  /** Asks before it deletes blobs. Those that it may not delete are left to a cycle. */
  public Outcome step(int shard, Upkeep work, BooleanSupplier mayDelete) {
    return Attempts.whileOutdated(() -> attempt(shard, work, mayDelete), () -> {});
  }

  private Outcome attempt(int shard, Upkeep work, BooleanSupplier mayDelete) {
    UpkeepResult result =
        shards.query(shard, true, ShardQuery.newBuilder().setUpkeep(work)).getUpkeep();
    if (work.hasRestore()) {
      // Their order does not matter, and there may be millions.
      result.getCommandsList().stream()
          .map(it -> shards.send(shard, it.toBuilder()))
          .toList()
          .forEach(CommandSender::reply);
      return new Outcome(result, 0, 0, 0);
    }
    ShardReply.Condemned.Builder condemned = ShardReply.Condemned.newBuilder();
    int rebuilt = 0;
    for (ShardCommand command : result.getCommandsList()) {
      ShardReply reply = shards.run(shard, command.toBuilder());
      condemned.mergeFrom(reply.getCondemned());
      for (Wound wound : reply.getWounds().getWoundsList()) {
        rebuilt += rebuild(shard, wound) ? 1 : 0;
      }
    }
    List<ByteString> unneeded = unneededByOthers(shard, condemned.getContainerIdsList());
    if (!unneeded.isEmpty() && !mayDelete.getAsBoolean()) {
      return new Outcome(result, 0, 0, rebuilt);
    }
    unneeded.forEach(id -> blobs.delete(BlobNames.container(id)));
    return new Outcome(result, unneeded.size(), condemned.getBytes(), rebuilt);
  }

  /**
   * A split leaves a container with several shards. Each asks the others after its own condemnation
   * has committed, so the last one deletes it.
   */
  private List<ByteString> unneededByOthers(int shard, List<ByteString> condemned) {
    if (condemned.isEmpty()) {
      return condemned;
    }
    ShardLayout layout = shards.refreshLayout();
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
          layout.heirsOf(writer).stream()
              .filter(other -> other != shard)
              .forEach(other -> needed.addAll(shards.query(other, true, needs).getNeededIdsList()));
        });
    return condemned.stream().filter(id -> !needed.contains(id)).toList();
  }

  private boolean rebuild(int shard, Wound wound) {
    boolean written = false;
    List<ByteString> donors = wound.getDonorIdsList();
    for (int at = 0; at < donors.size(); at += Limits.MAX_DONORS) {
      Wound.Builder some =
          wound.toBuilder()
              .clearDonorIds()
              .addAllDonorIds(donors.subList(at, Math.min(donors.size(), at + Limits.MAX_DONORS)));
      written |=
          step(shard, Upkeep.newBuilder().setRebuild(some).build()).result().getBytesWritten() > 0;
    }
    return written;
  }
}
