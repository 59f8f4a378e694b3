package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.catalog.CatalogQueries;
import dev.hapax.cluster.Cluster;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.messaging.Queries;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.failure.Failure;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Carries an ingest node's commands and queries to the logs, and counts rare events. */
final class SimulatedTransport {
  private final Run run;
  private final Deployment deployment;

  /** Those whose last commit was refused as outdated. */
  private final Set<Thread> refusedSenders = new HashSet<>();

  SimulatedTransport(Run run, Deployment deployment) {
    this.run = run;
    this.deployment = deployment;
  }

  int shardPartitions() {
    return deployment.shards.partitions();
  }

  void addPartitions(int count) {
    deployment.shards.grow(count);
  }

  Cluster.Connection toCatalog() {
    return new Cluster.Connection(
        (_, partition, command) -> sendToCatalog(partition, command),
        new Queries() {
          @Override
          public <T> T ask(
              int partition, boolean fresh, byte[] query, Function<byte[], T> decoder) {
            if (Format.CATALOG_QUERY.decode(query, CatalogQuery.parser()).hasScan()
                && run.oneIn(3)) {
              // Lets writes pass between a snapshot and its reading.
              run.pauseUpTo(run.setup.pace());
            }
            byte[] answer =
                deployment.catalog.ask(
                    partition, fresh, state -> CatalogQueries.answer(state, Bytes.wrap(query)));
            boolean isCheck =
                Format.CATALOG_QUERY.decode(query, CatalogQuery.parser()).hasCheckPut();
            return decoder.apply(
                isCheck && !run.scheduler.chance(run.setup.stagingRate())
                    ? withoutRoom(answer)
                    : answer);
          }
        });
  }

  /** Answers a check as if the staging queue were full. */
  private static byte[] withoutRoom(byte[] answer) {
    return Format.CATALOG_RESULT.encode(
        Format.CATALOG_RESULT.decodeReply(answer, CatalogResult.parser()).toBuilder()
            .clearMayStage()
            .build());
  }

  Cluster.Connection toShards() {
    return new Cluster.Connection(
        (topic, shard, command) ->
            topic.equals(Topics.SEGMENTS)
                ? sendSegments(shard, command)
                : sendToShard(shard, command),
        new Queries() {
          @Override
          public <T> T ask(int shard, boolean fresh, byte[] query, Function<byte[], T> decoder) {
            if (run.losesFirstReplies) {
              var _ = deployment.dedup.answer(deployment.shards, shard, fresh, query);
            }
            return decoder.apply(deployment.dedup.answer(deployment.shards, shard, fresh, query));
          }
        });
  }

  private CompletableFuture<byte[]> sendToCatalog(int partition, byte[] bytes) {
    CatalogCommand command = Format.CATALOG_COMMAND.decode(bytes, CatalogCommand.parser());
    run.beforeSending.accept(command);
    run.tally.countIf(command.getPutHold().hasHold(), Event.HOLD);
    if (restsOnParents(command)) {
      run.tally.count(Event.DELTAS);
      run.tenantsWithDeltas.add(
          command.hasPutHold()
              ? command.getPutHold().getTenantId()
              : command.getPutObject().getName().getTenantId());
    }
    run.tally.countIf(
        command.getDestage().getEntriesList().stream().anyMatch(it -> it.hasRoot()),
        Event.DESTAGING);
    if (!command.hasPutObject() && !command.hasPutHold() && !command.hasDestage()) {
      return deployment.catalog.send(partition, bytes);
    }
    run.maybeStall();
    run.overtaker.ifPresent(overtaker -> overtaker.beforeCommit(command));
    Thread sender = Thread.currentThread();
    return deployment.catalog.send(partition, bytes).thenApply(reply -> countCommit(sender, reply));
  }

  static boolean restsOnParents(CatalogCommand command) {
    return command.getPutObject().getParentsCount() + command.getPutHold().getParentsCount() > 0;
  }

  private byte[] countCommit(Thread sender, byte[] reply) {
    Optional<Reason> refused = reasonIn(reply);
    if (refused.equals(Optional.of(Reason.OUTDATED))) {
      run.tally.count(Event.OUTDATED_COMMIT);
      refusedSenders.add(sender);
    } else if (refused.isEmpty()) {
      run.tally.countIf(refusedSenders.remove(sender), Event.REDONE_COMMIT);
    }
    return reply;
  }

  private CompletableFuture<byte[]> sendSegments(int shard, byte[] batch) {
    return deployment
        .segments
        .send(shard, batch)
        .thenApply(reply -> {
          run.tally.countIf(
              reasonIn(reply).equals(Optional.of(Reason.OUTDATED)), Event.LATE_CONTAINER);
          return reply;
        });
  }

  private CompletableFuture<byte[]> sendToShard(int shard, byte[] bytes) {
    ShardCommand command = Format.SHARD_COMMAND.decode(bytes, ShardCommand.parser());
    run.beforeSending.accept(command);
    List<ByteString> orphans =
        command.getCondemn().getIdsList().stream()
            .filter(
                id -> ShardTables.CONTAINERS.find(deployment.shards.committed(shard), id).isEmpty())
            .toList();
    return deployment
        .shards
        .send(shard, bytes)
        .thenApply(reply -> {
          if (!orphans.isEmpty() && reasonIn(reply).isEmpty()) {
            ShardReply.Condemned condemned =
                Format.SHARD_REPLY.decodeReply(reply, ShardReply.parser()).getCondemned();
            run.tally.countIf(
                condemned.getContainerIdsList().stream().anyMatch(orphans::contains),
                Event.ORPHAN_DELETED);
          }
          return reply;
        });
  }

  private static Optional<Reason> reasonIn(byte[] reply) {
    return Optional.of(Bytes.wrap(reply))
        .filter(Format.FAILURE::isKindOf)
        .map(failure -> Format.FAILURE.decode(failure, Failure.parser()).getReason());
  }
}
