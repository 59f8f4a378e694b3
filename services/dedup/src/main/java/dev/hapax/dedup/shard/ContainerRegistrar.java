package dev.hapax.dedup.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.SegmentVerdict;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Generations;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardReply;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Registers the containers that uploads have filled, and answers those uploads. */
record ContainerRegistrar(
    State state,
    SegmentRegistry registry,
    FingerprintIndex index,
    ShardMarkSet markSet,
    SlotAssignments slots) {

  /** What becomes of the chunks that the shard has already. */
  enum Surplus {
    DROPPED,
    LEFT_TO_A_CYCLE
  }

  /** Registers a container. A repeat gets no reply, since the first reply was committed. */
  void register(
      ByteString requestId, ContainerWritten container, Surplus surplus, StateMachine.Replies to) {
    // An ingest node that wrote the container itself waits under the command's own id.
    StateMachine.Replies replies = (id, reply) -> to.send(id.isEmpty() ? requestId : id, reply);
    ByteString id = container.getDirectory().getContainerId();
    List<Directory.Batch> batches = container.getDirectory().getBatchesList();
    if (registry.isBelowFloor(id)) {
      batches.forEach(batch -> replies.send(batch.getRequestId(), tooLate().encode()));
      return;
    }
    if (!registry.addContainer(container)) {
      return;
    }
    for (Directory.Batch batch : batches) {
      try {
        accept(id, batch, surplus)
            .map(stored ->
                Format.SHARD_REPLY.encode(ShardReply.newBuilder().setStored(stored).build()))
            .ifPresent(reply -> replies.send(batch.getRequestId(), reply));
      } catch (Refusal refusal) {
        // The container holds other uploads' segments too.
        replies.send(batch.getRequestId(), refusal.encode());
      }
    }
    registry.listIfSurplus(id);
  }

  private Optional<ShardReply.Stored> accept(
      ByteString containerId, Directory.Batch batch, Surplus surplus) {
    Generations generations = ShardTables.generations(state);
    // This check also keeps a late copy from bringing back a collected segment.
    if (batch.getGeneration() < generations.getFloor()) {
      throw tooLate();
    }
    slots.requireCurrent(batch.getShards());
    List<DirectoryEntry> ofChunks = new ArrayList<>();
    List<ByteString> pageIds = new ArrayList<>();
    Map<ByteString, SegmentRecord> added = new LinkedHashMap<>();
    for (DirectoryEntry entry : batch.getEntriesList()) {
      boolean known = registry.segment(entry.getSegmentId()).isPresent();
      if (Format.isPage(entry.getManifest())) {
        // A page is stored again when its commit was refused. It only needs a new pin.
        pageIds.add(entry.getSegmentId());
      } else if (known) {
        // A writer that died before committing its offsets writes a batch twice. Indexing it again
        // would point at chunks that may have been dropped since.
        return Optional.empty();
      } else {
        requireCurrentKey(state, batch.getZoneId(), entry);
        ofChunks.add(entry);
      }
      if (!known) {
        added.put(
            entry.getSegmentId(),
            ShardTables.recordOf(containerId, batch.getZoneId(), entry)
                .setGeneration(generations.getCurrent())
                .build());
      }
    }
    // Locations are stored first, so that no index entry can ever point at nothing.
    registry.add(added);
    markSet.pinPages(pageIds);
    ShardReply.Stored.Builder stored =
        ShardReply.Stored.newBuilder().setGeneration(generations.getCurrent());
    if (!ofChunks.isEmpty()) {
      LookupResult entered =
          index.indexSegments(batch.getZoneId(), ofChunks, FingerprintIndex.Origin.UPLOAD);
      for (DirectoryEntry counted : entered.getManifestsList()) {
        SegmentRecord record = requireNonNull(added.get(counted.getSegmentId()));
        registry.change(
            counted.getSegmentId(), record, record.toBuilder().setManifest(counted.getManifest()));
      }
      if (surplus == Surplus.DROPPED) {
        for (SegmentVerdict verdict : entered.getSurplusList()) {
          registry.applyVerdict(registry.segment(verdict.getSegmentId()).orElseThrow(), verdict);
        }
      }
      stored.addAllReceipts(entered.getReceiptsList());
    }
    return Optional.of(stored.build());
  }

  /** Refuses a segment under an older data key than is required, so that key can be retired. */
  static void requireCurrentKey(StateView state, ByteString zoneId, DirectoryEntry entry) {
    if (entry.hasDataKey() && entry.getDataKey() < ShardTables.zone(state, zoneId).getDataKey()) {
      throw Refusal.outdated("the zone's data key was rotated meanwhile");
    }
  }

  static Refusal tooLate() {
    return Refusal.outdated("a collection passed while the container was being written");
  }
}
