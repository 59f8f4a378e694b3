package dev.hapax.dedup.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import dev.hapax.protocol.shard.Wound;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Applies what the work on a shard's blobs has prepared: findings, moves and a restore. */
final class Revisions {
  /** Their chunks must fit in one look-up. */
  private static final int SEGMENTS_PER_REINDEX = 200;

  private final State state;
  private final Holdings holdings;
  private final FingerprintIndex index;

  Revisions(State state, Holdings holdings, FingerprintIndex index) {
    this.state = state;
    this.holdings = holdings;
    this.index = index;
  }

  /**
   * Lost chunks leave the index, so that their next upload stores them again and can be a donor.
   */
  ShardReply.Wounds revise(ShardCommand.Revise command) {
    ShardReply.Wounds.Builder wounds = ShardReply.Wounds.newBuilder();
    for (ShardCommand.Revise.Finding finding : command.getFindingsList()) {
      ByteString id = finding.getSegmentId();
      SegmentRecord record =
          holdings.segment(id).filter(it -> it.getRevision() == finding.getRevision()).orElse(null);
      if (record == null) {
        continue;
      }
      SegmentRecord.Builder found =
          record.toBuilder().setDamaged(finding.getDamaged()).setManifest(finding.getManifest());
      // Before the record changes: if this fails, the next check must find the same and try again.
      for (Wound wound : enter(Map.of(id, found.build()))) {
        // Its own id stands for the original body.
        wounds.addWounds(record.hasOriginal() ? wound.toBuilder().addDonorIds(id).build() : wound);
      }
      if (!found.build().equals(record)) {
        holdings.change(id, record, found);
      }
    }
    return wounds.build();
  }

  void relocate(ShardCommand.Relocate command) {
    Directory directory = command.getContainer().getDirectory();
    if (holdings.isTooLate(directory.getContainerId())) {
      throw Arrivals.tooLate();
    }
    for (Directory.Batch batch : directory.getBatchesList()) {
      batch
          .getEntriesList()
          .forEach(entry -> Arrivals.requireCurrentKey(state, batch.getZoneId(), entry));
    }
    if (!holdings.addContainer(command.getContainer())) {
      return;
    }
    for (Directory.Batch batch : directory.getBatchesList()) {
      for (DirectoryEntry entry : batch.getEntriesList()) {
        ByteString id = entry.getSegmentId();
        SegmentRecord old =
            holdings
                .segment(id)
                .filter(it -> it.getRevision() + 1 == entry.getRevision())
                .orElse(null);
        if (old != null) {
          SegmentRecord.Builder moved =
              Holdings.recordOf(directory.getContainerId(), batch.getZoneId(), entry);
          moved
              .setDamaged(command.getDamagedIdsList().contains(id))
              .setOriginal(old.hasOriginal() ? old.getOriginal() : old.getLocation());
          holdings.change(id, old, moved);
        }
      }
    }
  }

  /** Of two copies of a segment the later counts. The index comes afterwards, from that one. */
  void restore(ContainerWritten container) {
    if (ShardTables.generations(state).getCurrent() > 0) {
      throw new Refusal(Reason.CONFLICT, "the shard is in service, and cannot be restored");
    }
    if (!holdings.addContainer(container)) {
      return;
    }
    Map<ByteString, SegmentRecord> added = new LinkedHashMap<>();
    for (Directory.Batch batch : container.getDirectory().getBatchesList()) {
      for (DirectoryEntry entry : batch.getEntriesList()) {
        SegmentRecord.Builder record =
            Holdings.recordOf(container.getDirectory().getContainerId(), batch.getZoneId(), entry);
        Optional<SegmentRecord> other = holdings.segment(entry.getSegmentId());
        if (other.isEmpty()) {
          added.put(entry.getSegmentId(), record.build());
        } else if (other.get().getRevision() < entry.getRevision()) {
          holdings.change(entry.getSegmentId(), other.get(), record);
        }
      }
    }
    holdings.add(added);
  }

  /** Returns where to go on, or nothing at the end. */
  ByteString reindex(ByteString from) {
    Map<ByteString, SegmentRecord> page =
        ShardTables.SEGMENTS.page(state, ByteString.EMPTY, from, SEGMENTS_PER_REINDEX);
    for (Map<ByteString, SegmentRecord> ofZone : Surveys.byZone(page)) {
      try {
        reindex(ofZone);
      } catch (Refusal refusal) {
        if (refusal.reason() != Reason.DAMAGED) {
          throw refusal;
        }
        ofZone.forEach(this::reindexAlone);
      }
    }
    return page.size() < SEGMENTS_PER_REINDEX
        ? ByteString.EMPTY
        : Bytes.successor(List.copyOf(page.keySet()).getLast());
  }

  private void reindex(Map<ByteString, SegmentRecord> ofZone) {
    for (Wound wound : enter(ofZone)) {
      SegmentRecord record = requireNonNull(ofZone.get(wound.getSegmentId()));
      holdings.change(wound.getSegmentId(), record, record.toBuilder().setDamaged(true));
    }
  }

  /** A segment whose manifest is damaged can still be read. It only stays out of the index. */
  private void reindexAlone(ByteString id, SegmentRecord record) {
    try {
      reindex(Map.of(id, record));
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.DAMAGED) {
        throw refusal;
      }
      LoggerFactory.getLogger(Revisions.class)
          .warn("Segment {} is not indexed: {}", Bytes.hex(id), refusal.getMessage());
    }
  }

  private List<Wound> enter(Map<ByteString, SegmentRecord> ofZone) {
    List<DirectoryEntry> ofChunks =
        ofZone.entrySet().stream()
            .filter(it -> !Format.REFERENCES.isKindOf(it.getValue().getManifest()))
            .map(it -> Holdings.entryOf(it.getKey(), it.getValue()))
            .toList();
    return ofChunks.isEmpty()
        ? List.of()
        : index
            .enter(ofZone.values().iterator().next().getZoneId(), ofChunks, /* again= */ true)
            .getWoundsList();
  }
}
