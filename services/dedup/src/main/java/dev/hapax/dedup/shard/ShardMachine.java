package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyFetcher;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.DataKey;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.Set;

/** The commands of one shard. */
public final class ShardMachine implements StateMachine {
  /**
   * The entries of top-k and of the mark set are split evenly among the shards. They and the
   * policies' counters all come out of the table bytes.
   */
  public record Sizes(int topK, int markSetEntries, long tableBytes, int retagBatch) {}

  /** What the shards of a process share. {@code shards} is the topics' count at its start. */
  public record Shared(
      EnclaveClient enclave,
      KeyFetcher keys,
      int shards,
      Sizes sizes,
      Clock clock,
      ShardMetrics metrics,
      BackgroundThrottle throttle) {
    public Shared(
        EnclaveClient enclave,
        KeyFetcher keys,
        int shards,
        Sizes sizes,
        Clock clock,
        MeterRegistry metrics) {
      this(
          enclave,
          keys,
          shards,
          sizes,
          clock,
          new ShardMetrics(metrics),
          new BackgroundThrottle(clock));
    }
  }

  /** These commands drop, move or change what the child shards may already have copied. */
  private static final Set<ShardCommand.CommandCase> NOT_DURING_A_SPLIT =
      Set.of(
          ShardCommand.CommandCase.MARK_SET,
          ShardCommand.CommandCase.CONDEMN,
          ShardCommand.CommandCase.RECORD_FINDINGS,
          ShardCommand.CommandCase.RELOCATE,
          ShardCommand.CommandCase.REQUIRE_DATA_KEY,
          ShardCommand.CommandCase.RESTORE,
          ShardCommand.CommandCase.INHERIT_BELOW);

  private final State state;
  private final int shard;
  private final ShardMetrics metrics;
  private final SlotAssignments slots;
  private final ShardInEnclave enclave;
  private final ZoneEpochs epochs;
  private final FingerprintIndex index;
  private final SegmentRegistry registry;
  private final ShardMarkSet markSet;
  private final ContainerRegistrar registrar;
  private final SegmentUpdater updater;
  private final RecordImporter importer;

  public ShardMachine(Shared shared, int shard, State state) {
    this.state = state;
    enclave = new ShardInEnclave(shared, shard);
    slots = new SlotAssignments(state, shared.shards(), enclave);
    this.shard = shard;
    metrics = shared.metrics();
    var counters = new CounterStore(state, enclave, metrics.counterLoads());
    epochs = new ZoneEpochs(state, enclave, counters, shared);
    index = new FingerprintIndex(shard, state, enclave, epochs, counters, shared.clock(), metrics);
    registry = new SegmentRegistry(state, shard);
    markSet = new ShardMarkSet(state, enclave, registry);
    registrar = new ContainerRegistrar(state, registry, index, markSet, slots);
    updater = new SegmentUpdater(state, registry, index);
    importer = new RecordImporter(state, shard, registry, updater);
  }

  /**
   * An upload's commands promise that some addresses hold their chunks, and that the open cycle
   * spares those. A replay keeps every chunk, and a new owner refuses the rest of the cycle.
   */
  @Override
  public boolean mayAnswerEarly(byte[] bytes) {
    try {
      ShardCommand command = Format.SHARD_COMMAND.decode(bytes, ShardCommand.parser());
      return command.hasOffer() || command.hasContainerWritten();
    } catch (Refusal unreadable) {
      return false;
    }
  }

  @Override
  public void apply(ByteString requestId, byte[] bytes, Replies replies) {
    run(requestId, bytes, replies, ContainerRegistrar.Surplus.DROPPED);
  }

  /** What looks like surplus here may be the copy whose address the other owner has handed out. */
  @Override
  public void replay(ByteString requestId, byte[] bytes, Replies replies) {
    run(requestId, bytes, replies, ContainerRegistrar.Surplus.LEFT_TO_A_CYCLE);
  }

  private void run(
      ByteString requestId, byte[] bytes, Replies replies, ContainerRegistrar.Surplus surplus) {
    ShardCommand command = Format.SHARD_COMMAND.decode(bytes, ShardCommand.parser());
    ShardReply.Builder reply = ShardReply.newBuilder();
    slots.requireCurrent(command.getShards());
    if (NOT_DURING_A_SPLIT.contains(command.getCommandCase())) {
      slots.requireNoSplit();
    }
    switch (command.getCommandCase()) {
      case OFFER -> reply.setAnswer(index.answer(command.getOffer()));
      case CONTAINER_WRITTEN -> {
        // Each batch of the container gets a reply of its own.
        registrar.register(requestId, command.getContainerWritten(), surplus, replies);
        updateSurplusGauge();
        return;
      }
      case ROTATE_EPOCH -> reply.setEpoch(epochs.rotate(command.getRotateEpoch().getZoneId()));
      case MARK_SET -> reply.setMarkSet(markSet.run(command.getMarkSet()));
      case CONDEMN -> {
        reply.setCondemned(registry.condemn(command.getCondemn().getIdsList()));
        updateSurplusGauge();
      }
      case RECORD_FINDINGS -> reply.setSegmentRepairs(updater.revise(command.getRecordFindings()));
      case RELOCATE -> updater.relocate(command.getRelocate());
      case REQUIRE_DATA_KEY -> requireDataKey(command.getRequireDataKey());
      case RESTORE -> importer.adopt(command.getRestore());
      case INHERIT_BELOW -> {
        slots.saveCurrent();
        importer.inheritBelow(command.getInheritBelow());
      }
      case SPLIT -> reply.setInitialState(slots.takeStep(command.getSplit()));
      case COPIED_RECORDS -> {
        if (slots.awaitsCopiedRecords(command.getShards())) {
          importer.accept(command.getCopiedRecords());
        }
      }
      case REINDEX -> reply.setNext(importer.reindex(command.getReindex()));
      case COMMAND_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown shard command");
    }
    replies.send(requestId, Format.SHARD_REPLY.encode(reply.build()));
  }

  @Override
  public void maintain() {
    epochs.maintain();
    updateSurplusGauge();
  }

  @Override
  public boolean isBehind() {
    return epochs.isBehind();
  }

  @Override
  public void close() {
    metrics.surplusByShard().remove(shard);
    enclave.close();
  }

  private void updateSurplusGauge() {
    metrics.surplusByShard().put(shard, ShardTables.stats(state).getSurplusContainers());
  }

  private void requireDataKey(DataKey key) {
    ShardTables.updateZone(
        state,
        key.getZoneId(),
        zone -> zone.setDataKey(Math.max(zone.getDataKey(), key.getVersion())));
  }
}
