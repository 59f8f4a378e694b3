package dev.hapax.simulation;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.dedup.ShardRequests;
import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.dedup.task.ShardTasks;
import dev.hapax.messaging.Commands;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.keys.Role;
import dev.hapax.simulation.world.SimulatedLog;
import dev.hapax.simulation.world.SimulatedProcess;
import java.time.ZoneOffset;

/** The host of all shards, from its start to its kill. Its machines run in the log's process. */
final class DedupNode {
  final SimulatedProcess process;
  final RestartableEnclave enclave;
  private final Run run;
  private final ShardMachine.Shared shared;
  private final ShardRequests queries;

  DedupNode(Run run, int partitions, KeymgrClient keymgr, BlobStore blobs, Commands toShards) {
    this.run = run;
    process = run.scheduler.newProcess("dedup");
    enclave = new RestartableEnclave(run, Role.DEDUP);
    KeyFetcher keys = enclave.keyFetcher(keymgr);
    SeedParameters setup = run.setup;
    shared =
        new ShardMachine.Shared(
            enclave.client,
            keys,
            partitions,
            new ShardMachine.Sizes(setup.topK(), setup.markSetEntries(), 0, setup.retagBatch()),
            run.scheduler.clock().withZone(ZoneOffset.UTC),
            run.metrics);
    queries =
        new ShardRequests(
            new ShardTasks(
                keys,
                blobs,
                DiskSpace.UNLIMITED,
                new SimulatedTime(run),
                toShards,
                new Topics(partitions, 1).dedup().commands()),
            shared.metrics()::offersOn);
  }

  StateMachine machine(int shard, State state) {
    return new ShardMachine(shared, shard, state);
  }

  byte[] answer(SimulatedLog log, int shard, boolean fresh, byte[] query) {
    return run.callIn(
        process,
        () ->
            log.ask(
                shard,
                fresh,
                queries.needsCommittedState(Bytes.wrap(query)),
                state -> queries.answer(shard, state, Bytes.wrap(query))));
  }
}
