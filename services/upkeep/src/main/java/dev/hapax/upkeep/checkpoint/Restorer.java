package dev.hapax.upkeep.checkpoint;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ClusterStateClient;
import dev.hapax.cluster.RevokedKeys;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.ShardClient;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Records;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.jobs.Layout;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.jobs.Progress;
import dev.hapax.upkeep.jobs.ShardPasses;
import dev.hapax.upkeep.split.ShardCounts;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** Brings up a cluster from a blob store alone. A restore that was cut short can be run again. */
public final class Restorer {
  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ShardClient shards;
  private final ShardPasses passes;
  private final CheckpointStore store;
  private final Checkpointer checkpointer;
  private final ClusterStateClient stateClient;
  private final RevokedKeys revokedKeys;

  public Restorer(Cluster cluster, CheckpointStore store, Checkpointer checkpointer) {
    this.checkpointer = checkpointer;
    this.cluster = cluster;
    catalog = cluster.catalog();
    shards = cluster.shards();
    passes = new ShardPasses(cluster);
    this.store = store;
    stateClient = cluster.state();
    revokedKeys = new RevokedKeys(cluster.blobs());
  }

  /**
   * Returns whether a starting node may serve. A new catalog beside a blob store that holds data
   * must neither serve nor collect, so it is made to wait for a restore.
   */
  public boolean establishOrWait() {
    stateClient.run(JobCommand.newBuilder().setNodeStarted(cluster.node()));
    if (isEstablished()) {
      checkpointer.reconcileCatalog();
      return true;
    }
    boolean fresh =
        Stream.of(BlobNames.CHECKPOINTS, BlobNames.CONTAINERS)
            .allMatch(folder -> cluster.blobs().list(folder, "", 1).isEmpty());
    if (fresh) {
      establish();
    } else if (!isEstablished()) {
      // The check is repeated since another node may have set up the cluster and written the blobs.
      catalog.runEverywhere(CatalogCommand.newBuilder().setRestoring(true));
      return false;
    }
    return true;
  }

  public boolean isEstablished() {
    return stateClient.read().getEstablishedMillis() != 0;
  }

  /** Returns the work of restoring the given checkpoint, or else the newest that is whole. */
  public JobRunner.Work restore(Optional<Long> number) {
    return new JobRunner.Work(
        Job.Kind.RESTORE, 0, progress -> restore(choose(number, progress), progress));
  }

  private Checkpoint choose(Optional<Long> asked, Progress progress) {
    progress.phase("choose", 0);
    Optional<Long> number =
        asked.or(
            () -> Optional.of(stateClient.read().getRestoredFrom()).filter(begun -> begun != 0));
    List<Checkpoint> usable = store.usable();
    LongPredicate isWhole = store.wholenessCheck(progress::report);
    Checkpoint chosen =
        usable.stream()
            .filter(it ->
                it.getNumber() == number.orElse(it.getNumber()) && isWhole.test(it.getNumber()))
            .findFirst()
            .orElseThrow(() ->
                new Refusal(
                    Reason.NOT_FOUND,
                    number
                            .map(it -> "checkpoint " + it + " is missing or damaged")
                            .orElse("no checkpoint is whole")
                        + "; the blob store has "
                        + usable.stream().map(Checkpoint::getNumber).toList()));
    Refusal.require(
        chosen.getPartsCount() == catalog.partitions().size(),
        "the checkpoint is of a catalog with " + chosen.getPartsCount() + " partitions");
    ShardLayout layout = storedLayout();
    int made =
        layout.counts().contains(store.shardsOf(chosen)) ? layout.count() : store.shardsOf(chosen);
    Refusal.require(
        made == cluster.topics().shards(),
        "the checkpoint is of a cluster with " + made + " shards");
    progress.add(
        "newerCheckpoints",
        store.numbers().stream().filter(other -> other > chosen.getNumber()).count());
    return chosen;
  }

  /** The shards come first, so that no object is visible before it can be read. */
  private void restore(Checkpoint checkpoint, Progress progress) {
    catalog.runEverywhere(CatalogCommand.newBuilder().setRestoring(true));
    stateClient.changeLayout(
        ShardLayout.of(Layout.getDefaultInstance(), cluster.topics().shards()), storedLayout());
    var lastNumber = new AtomicLong(store.highestNumber());
    progress.phase("containers", 0);
    passes.runOnAllShards(
        ShardTask.newBuilder().setRestore(ShardPasses.all()).build(),
        progress,
        outcome -> {
          lastNumber.accumulateAndGet(outcome.result().getGeneration(), Math::max);
          progress.add("containers", outcome.result().getContainersSeen());
          progress.add("unreadableContainers", outcome.result().getContainersFound());
        });
    stateClient.run(
        JobCommand.newBuilder()
            .setRestore(
                JobCommand.Restore.newBuilder()
                    .setCheckpoint(checkpoint.getNumber())
                    .setSteadyMillis(checkpoint.getSteadyMillis())
                    .setLastNumber(lastNumber.get())));
    // The new generation tells the new cluster's containers from the old one's by their names.
    long generation = stateClient.drawNumber();
    progress.forEachShard(
        shards.count(),
        shard -> shards.run(shard, ShardCommand.newBuilder().setInheritBelow(generation)));
    catalog.runEverywhere(CatalogCommand.newBuilder().setCloseBelow(generation));
    // The cluster state that knew whether a removed tenant had been erased is gone.
    stateClient.run(JobCommand.newBuilder().setNoteRemoval(ClusterStateClient.nothing()));
    progress.phase("index", 0);
    progress.forEachShard(shards.count(), shard -> reindex(shard, progress));
    progress.phase("catalog", 0);
    for (int partition = 0; partition < checkpoint.getPartsCount(); partition++) {
      load(checkpoint, partition, progress);
    }
    progress.add("objects", catalog.usage().stream().mapToLong(Usage::getObjects).sum());
    progress.add("checkpoint", checkpoint.getNumber());
    progress.add("completeUpToMillis", checkpoint.getTakenMillis());
    catalog.runEverywhere(CatalogCommand.newBuilder().setRestoring(false));
    establish();
  }

  /** Returns the latest layout whatever the checkpoint's age, since containers follow it. */
  private ShardLayout storedLayout() {
    return ShardLayout.of(
        Layout.newBuilder().addAllCounts(ShardCounts.in(cluster.blobs())).build(),
        cluster.topics().shards());
  }

  private void reindex(int shard, Progress progress) {
    ShardCommand.Builder next = ShardCommand.newBuilder().setReindex(ByteString.EMPTY);
    do {
      next.setReindex(progress.step(() -> shards.run(shard, next)).getNext());
    } while (!next.getReindex().isEmpty());
  }

  private void load(Checkpoint checkpoint, int partition, Progress progress) {
    Route route = catalog.partitions().get(partition);
    if (catalog.totals(route).getPartition().getRestored()) {
      return;
    }
    new InferredRevocations(store, revokedKeys).addTombstones(checkpoint, partition, progress);
    Set<ByteString> removed = new LinkedHashSet<>();
    for (Iterator<Records.Entry> all = store.records(checkpoint, partition, progress);
        all.hasNext(); ) {
      Records records = withoutRevokedKeys(RecordDiffs.nextBatch(all), progress);
      progress.step(() -> catalog.run(route, CatalogCommand.newBuilder().setRestore(records)));
      progress.advance(records.getEntriesCount());
      records.getEntriesList().stream()
          .filter(entry -> Format.TENANT.isKindOf(entry.getValue()))
          .map(entry ->
              Bytes.detach(Format.TENANT.decode(entry.getValue(), Tenant.parser()).getId()))
          .filter(this::isRemoved)
          .forEach(removed::add);
    }
    // A tenant that was removed after the checkpoint stays removed.
    for (ByteString id : removed) {
      catalog.run(
          route,
          CatalogCommand.newBuilder()
              .setRemoveTenant(id)
              .setBypass(CatalogCommand.Bypass.EVERY_LOCK));
      catalog.run(route, CatalogCommand.newBuilder().setForgetTenant(id));
    }
  }

  /**
   * A revoked key is never sent to the catalog. If it were deleted there afterwards, a late command
   * from an attempt that was cut short could put it back.
   */
  private Records withoutRevokedKeys(Records records, Progress progress) {
    Map<ByteString, Set<String>> revoked = new HashMap<>();
    Records.Builder kept = records.toBuilder().clearEntries();
    for (Records.Entry entry : records.getEntriesList()) {
      if (Format.CREDENTIAL.isKindOf(entry.getValue())) {
        progress.report();
        Credential key = Format.CREDENTIAL.decode(entry.getValue(), Credential.parser());
        if (revoked
            .computeIfAbsent(key.getTenantId(), revokedKeys::idsOf)
            .contains(key.getKeyId())) {
          continue;
        }
      }
      kept.addEntries(entry);
    }
    return kept.build();
  }

  /** A tenant whose key is lost or damaged keeps its records: a backup may have the key. */
  private boolean isRemoved(ByteString tenantId) {
    try {
      return cluster.keymgr().zoneOf(tenantId).isEmpty();
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      return false;
    }
  }

  private void establish() {
    stateClient.run(JobCommand.newBuilder().setEstablish(Math.max(1, cluster.time().millis())));
  }
}
