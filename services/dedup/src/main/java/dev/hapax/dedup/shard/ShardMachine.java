package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyCourier;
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
   * The top-k entries and the survey's slots are split evenly among the shards. They and the
   * policies' counters all come out of the table bytes.
   */
  public record Sizes(int topK, int surveySlots, long tableBytes, int retagBatch) {}

  /** What the shards of a process share. The count is that of the topics when it started. */
  public record Shared(
      EnclaveClient enclave,
      KeyCourier keys,
      int shards,
      Sizes sizes,
      Clock clock,
      ShardMetrics metrics,
      BackgroundPace pace) {
    public Shared(
        EnclaveClient enclave,
        KeyCourier keys,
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
          new BackgroundPace(clock));
    }
  }

  /** They drop, move or bind what a split's heirs may have copied already. */
  private static final Set<ShardCommand.CommandCase> NOT_DURING_A_SPLIT =
      Set.of(
          ShardCommand.CommandCase.SURVEY,
          ShardCommand.CommandCase.CONDEMN,
          ShardCommand.CommandCase.REVISE,
          ShardCommand.CommandCase.RELOCATE,
          ShardCommand.CommandCase.REQUIRE_DATA_KEY,
          ShardCommand.CommandCase.RESTORE,
          ShardCommand.CommandCase.INHERIT_BELOW);

  private final State state;
  private final int shard;
  private final ShardMetrics metrics;
  private final Shares shares;
  private final ShardInEnclave enclave;
  private final ZoneEpochs epochs;
  private final FingerprintIndex index;
  private final Holdings holdings;
  private final Surveys surveys;
  private final Arrivals arrivals;
  private final Revisions revisions;
  private final Inheritance inheritance;

  public ShardMachine(Shared shared, int shard, State state) {
    this.state = state;
    enclave = new ShardInEnclave(shared, shard);
    shares = new Shares(state, shared.shards(), enclave);
    this.shard = shard;
    metrics = shared.metrics();
    var counters = new CounterStore(state, enclave, metrics.counterLoads());
    epochs = new ZoneEpochs(state, enclave, counters, shared);
    index = new FingerprintIndex(shard, state, enclave, epochs, counters, shared.clock(), metrics);
    holdings = new Holdings(state, shard);
    surveys = new Surveys(state, enclave, holdings);
    arrivals = new Arrivals(state, holdings, index, surveys, shares);
    revisions = new Revisions(state, holdings, index);
    inheritance = new Inheritance(state, shard, holdings, revisions);
  }

  @Override
  public void apply(ByteString requestId, byte[] bytes, Replies replies) {
    ShardCommand command = Format.SHARD_COMMAND.decode(bytes, ShardCommand.parser());
    ShardReply.Builder reply = ShardReply.newBuilder();
    shares.requireCurrent(command.getShards());
    if (NOT_DURING_A_SPLIT.contains(command.getCommandCase())) {
      shares.requireNoSplit();
    }
    switch (command.getCommandCase()) {
      case OFFER -> reply.setAnswer(index.answer(command.getOffer()));
      case CONTAINER_WRITTEN -> {
        // Each of its batches gets a reply of its own.
        arrivals.register(requestId, command.getContainerWritten(), replies);
        showSurplus();
        return;
      }
      case ROTATE_EPOCH -> reply.setEpoch(epochs.rotate(command.getRotateEpoch().getZoneId()));
      case SURVEY -> reply.setSurvey(surveys.run(command.getSurvey()));
      case CONDEMN -> {
        reply.setCondemned(holdings.condemn(command.getCondemn().getIdsList()));
        showSurplus();
      }
      case REVISE -> reply.setWounds(revisions.revise(command.getRevise()));
      case RELOCATE -> revisions.relocate(command.getRelocate());
      case REQUIRE_DATA_KEY -> requireDataKey(command.getRequireDataKey());
      case RESTORE -> inheritance.adopt(command.getRestore());
      case INHERIT_BELOW -> {
        shares.record();
        inheritance.inheritBelow(command.getInheritBelow());
      }
      case SPLIT -> reply.setBirthright(shares.take(command.getSplit()));
      case BEQUEST -> {
        if (shares.awaitsBequests(command.getShards())) {
          inheritance.accept(command.getBequest());
        }
      }
      case REINDEX -> reply.setNext(inheritance.reindex(command.getReindex()));
      case COMMAND_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown shard command");
    }
    replies.send(requestId, Format.SHARD_REPLY.encode(reply.build()));
  }

  @Override
  public void maintain() {
    epochs.maintain();
    showSurplus();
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

  private void showSurplus() {
    metrics.surplusByShard().put(shard, ShardTables.stats(state).getSurplusContainers());
  }

  private void requireDataKey(DataKey key) {
    ShardTables.updateZone(
        state,
        key.getZoneId(),
        zone -> zone.setDataKey(Math.max(zone.getDataKey(), key.getGeneration())));
  }
}
