package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.EnclaveClient;
import dev.hapax.bridge.KeyCourier;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.Answer;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Epoch;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.Offer;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.List;

/** One shard: answers offers, and registers the containers that have been written for it. */
public final class ShardMachine implements StateMachine {
  /** Collection is what opens later ones. */
  private static final long GENERATION = 0;

  /** What the shards of a process share. The top-k entries are split evenly among the shards. */
  public record Shared(
      EnclaveClient enclave,
      KeyCourier keys,
      int shards,
      int topK,
      Clock clock,
      MeterRegistry metrics) {}

  private final Shared shared;
  private final State state;
  private final ShardInEnclave enclave;
  private final ZoneEpochs epochs;
  private final FingerprintIndex index;

  public ShardMachine(Shared shared, int shard, State state) {
    this.shared = shared;
    this.state = state;
    enclave = new ShardInEnclave(shared, shard);
    var metrics = new ShardMetrics(shared.metrics());
    epochs = new ZoneEpochs(state, enclave, shared.clock(), metrics.epochs());
    index = new FingerprintIndex(state, enclave, epochs, metrics);
  }

  @Override
  public void apply(ByteString requestId, byte[] bytes, Replies replies) {
    ShardCommand command = Format.SHARD_COMMAND.decode(bytes, ShardCommand.parser());
    switch (command.getCommandCase()) {
      case OFFER -> {
        Offer offer = command.getOffer();
        Answer answer =
            index.lookUp(lookupIn(offer.getZoneId()).setOffer(offer), GENERATION).getAnswer();
        replies.send(requestId, encode(ShardReply.newBuilder().setAnswer(answer)));
      }
      case CONTAINER_WRITTEN -> register(command.getContainerWritten(), replies);
      case ROTATE_EPOCH -> {
        Epoch epoch = epochs.rotate(command.getRotateEpoch().getZoneId());
        replies.send(requestId, encode(ShardReply.newBuilder().setEpoch(epoch.getNumber())));
      }
      case COMMAND_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown shard command");
    }
  }

  @Override
  public void maintain() {
    epochs.maintain();
  }

  @Override
  public void close() {
    enclave.close();
  }

  private void register(ContainerWritten container, Replies replies) {
    // Locations first, so that whatever happens next no index entry points at nothing.
    locate(container);
    for (Directory.Batch batch : container.getDirectory().getBatchesList()) {
      byte[] reply;
      try {
        reply = encode(ShardReply.newBuilder().setStored(index(batch)));
      } catch (Refusal refusal) {
        // The container holds other uploads' segments too.
        reply = refusal.encode();
      }
      replies.send(batch.getRequestId(), reply);
    }
  }

  private void locate(ContainerWritten container) {
    ByteString id = container.getDirectory().getContainerId();
    if (ShardTables.CONTAINERS.find(state, id).isPresent()) {
      return;
    }
    int located = 0;
    for (Directory.Batch batch : container.getDirectory().getBatchesList()) {
      for (DirectoryEntry entry : batch.getEntriesList()) {
        // A writer that died before committing its offsets writes a segment twice. The first
        // counts.
        if (ShardTables.LOCATIONS.find(state, entry.getSegmentId()).isEmpty()) {
          Location location =
              Location.newBuilder()
                  .setContainerId(id)
                  .setOffset(entry.getOffset())
                  .setLength(entry.getLength())
                  .build();
          ShardTables.LOCATIONS.put(state, entry.getSegmentId(), location);
          located++;
        }
      }
    }
    ContainerRecord record =
        ContainerRecord.newBuilder().setSize(container.getSize()).setSegments(located).build();
    ShardTables.CONTAINERS.put(state, id, record);
    ShardTables.updateStats(
        state,
        it ->
            it.setStoredBytes(it.getStoredBytes() + record.getSize())
                .setContainers(it.getContainers() + 1)
                .setSegments(it.getSegments() + record.getSegments()));
  }

  private ShardReply.Stored.Builder index(Directory.Batch batch) {
    ShardReply.Stored.Builder stored = ShardReply.Stored.newBuilder().setGeneration(GENERATION);
    // The others are pages, which hold no chunks.
    List<DirectoryEntry> ofChunks =
        batch.getEntriesList().stream()
            .filter(entry -> !Format.REFERENCES.isKindOf(entry.getManifest()))
            .toList();
    if (ofChunks.isEmpty()) {
      return stored;
    }
    BeginLookup.Builder lookup =
        lookupIn(batch.getZoneId())
            .setWritten(BeginLookup.Written.newBuilder().addAllEntries(ofChunks));
    return stored.addAllReceipts(index.lookUp(lookup, GENERATION).getReceiptsList());
  }

  private BeginLookup.Builder lookupIn(ByteString zoneId) {
    return BeginLookup.newBuilder().setZoneId(zoneId).setNowMillis(shared.clock().millis());
  }

  private static byte[] encode(ShardReply.Builder reply) {
    return Format.SHARD_REPLY.encode(reply.build());
  }
}
