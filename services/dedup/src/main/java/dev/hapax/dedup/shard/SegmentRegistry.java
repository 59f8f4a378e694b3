package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.SegmentVerdict;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.DataKey;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardReply;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A shard's records of its containers and segments, and the statistics that follow them. */
record SegmentRegistry(State state, int shard) {
  /** Below this share, a few small uploads could have every container of a busy shard rewritten. */
  private static final int MIN_SURPLUS_PERCENT = 5;

  /** Returns false for a container that is registered already. */
  boolean addContainer(ContainerWritten written) {

    ContainerRecord.Builder record = ContainerRecord.newBuilder().setSize(written.getSize());
    Map<ByteString, Integer> oldestKeys = new LinkedHashMap<>();
    long savedByCompression = 0;
    for (Directory.Batch batch : written.getDirectory().getBatchesList()) {
      for (DirectoryEntry entry : batch.getEntriesList()) {
        record
            .addSegmentIds(entry.getSegmentId())
            .setBodyBytes(record.getBodyBytes() + entry.getLength());
        savedByCompression += Math.max(0, entry.getContentBytes() - entry.getLength());
        if (entry.hasDataKey()) {
          oldestKeys.merge(batch.getZoneId(), entry.getDataKey(), Math::min);
        }
      }
    }
    record.setUncompressedSize(written.getSize() + savedByCompression);
    oldestKeys.forEach(
        (zone, key) -> record.addDataKeys(DataKey.newBuilder().setZoneId(zone).setVersion(key)));
    return addContainer(written.getDirectory().getContainerId(), record.build());
  }

  boolean addContainer(ByteString id, ContainerRecord record) {
    if (ShardTables.CONTAINERS.find(state, id).isPresent()) {
      return false;
    }
    ShardTables.CONTAINERS.put(state, id, record);
    count(id, record, 1);
    return true;
  }

  /** Returns whether a sweep has passed the container's generation, so its blob may be gone. */
  boolean isBelowFloor(ByteString containerId) {
    return ContainerIds.generationOf(containerId) < ShardTables.generations(state).getFloor();
  }

  /**
   * Returns those of the containers that hold nothing and can never be registered again. Kafka
   * cannot fence the deletion of a blob, so only this committed answer permits one.
   */
  ShardReply.Condemned condemn(List<ByteString> containerIds) {
    ShardReply.Condemned.Builder condemned = ShardReply.Condemned.newBuilder();
    for (ByteString id : containerIds) {
      Optional<ContainerRecord> record = ShardTables.CONTAINERS.find(state, id);
      // The container leaves the surplus list even if damage has kept a segment in it.
      if (ShardTables.SURPLUS.find(state, id).isPresent()) {
        ShardTables.SURPLUS.delete(state, id);
        countSurplus(-1);
      }
      if (record.isPresent()
          ? isInUse(id, record.get())
          : !isBelowFloor(id) || ShardTables.awaitsAdoption(state, id)) {
        continue;
      }
      if (ContainerIds.generationOf(id) < ShardTables.generations(state).getInheritedBelow()) {
        ShardTables.CONDEMNED.put(state, id, None.getDefaultInstance());
      }
      record.ifPresent(it -> {
        if (isBelowFloor(id)) {
          ShardTables.CONTAINERS.delete(state, id);
        } else {
          // Until the floor has passed it, only a record keeps a repeat from registering it again.
          ShardTables.CONTAINERS.put(
              state, id, ContainerRecord.newBuilder().setCondemned(true).build());
        }
        count(id, it, -1);
        condemned.setBytes(condemned.getBytes() + (countsHere(id) ? it.getSize() : 0));
      });
      condemned.addContainerIds(id);
    }
    return condemned.build();
  }

  /** Lists a container that has enough surplus. All its segments must have been registered. */
  void listIfSurplus(ByteString id) {
    ContainerRecord container = ShardTables.CONTAINERS.find(state, id).orElseThrow();
    long surplus =
        container.getBodyBytes()
            - ShardTables.liveBytes(ShardTables.segmentsIn(state, id, container));
    if (100 * surplus >= MIN_SURPLUS_PERCENT * container.getBodyBytes()) {
      listAsSurplus(id);
    }
  }

  /**
   * Lists a swept segment's container as surplus if it lies above the floor, where compaction skips
   * it. Surplus may have been compacted into such a container during this cycle.
   */
  void noteSwept(SegmentRecord segment) {
    ByteString id = segment.getLocation().getContainerId();
    if (!isBelowFloor(id) && ShardTables.SURPLUS.find(state, id).isEmpty()) {
      listAsSurplus(id);
    }
  }

  private void listAsSurplus(ByteString id) {
    ShardTables.SURPLUS.put(state, id, None.getDefaultInstance());
    countSurplus(1);
  }

  static DirectoryEntry entryOf(ByteString id, SegmentRecord record) {
    return DirectoryEntry.newBuilder()
        .setSegmentId(id)
        .setManifest(record.getManifest())
        .setDataKey(record.getDataKey())
        .build();
  }

  Optional<SegmentRecord> segment(ByteString id) {
    return ShardTables.SEGMENTS.find(state, id);
  }

  void add(Map<ByteString, SegmentRecord> segments) {
    segments.forEach((id, record) -> {
      ShardTables.SEGMENTS.put(state, id, record);
      noteDamage(id, false, record.getDamaged());
    });
    ShardTables.updateStats(state, it -> it.setSegments(it.getSegments() + segments.size()));
  }

  /** The revision rises, so whatever was prepared for the old record no longer applies. */
  SegmentRecord change(ByteString id, SegmentRecord old, SegmentRecord.Builder changed) {
    changed.setRevision(Math.max(changed.getRevision(), old.getRevision() + 1));
    SegmentRecord record = (changed.getDamaged() ? changed : changed.clearOriginal()).build();
    ShardTables.SEGMENTS.put(state, id, record);
    noteDamage(id, old.getDamaged(), record.getDamaged());
    return record;
  }

  /** Stores a verdict in the manifest, so compaction needs no mark set and survives a restart. */
  void applyVerdict(SegmentRecord old, SegmentVerdict verdict) {
    ByteString id = verdict.getSegmentId();
    if (verdict.getKept() == 0) {
      remove(id, old);
      return;
    }
    long live = (long) old.getLocation().getLength() - old.getGarbageBytes();
    int garbage =
        (int) Math.ceilDiv(live * verdict.getDropped(), verdict.getKept() + verdict.getDropped());
    change(
        id,
        old,
        old.toBuilder()
            .setManifest(verdict.getManifest())
            .setDamaged(verdict.getDamaged())
            .setGarbageBytes(old.getGarbageBytes() + garbage));
  }

  void remove(ByteString id, SegmentRecord old) {
    ShardTables.SEGMENTS.delete(state, id);
    noteDamage(id, old.getDamaged(), false);
    ShardTables.updateStats(state, it -> it.setSegments(it.getSegments() - 1));
  }

  /** A container that a split has left with several shards counts for the one that wrote it. */
  private boolean countsHere(ByteString containerId) {
    return ContainerIds.shardOf(containerId) == shard;
  }

  private boolean isInUse(ByteString containerId, ContainerRecord container) {
    return container.getSegmentIdsList().stream()
        .flatMap(id -> segment(id).stream())
        .anyMatch(it ->
            it.getLocation().getContainerId().equals(containerId)
                || it.getOriginal().getContainerId().equals(containerId));
  }

  private void countSurplus(int added) {
    ShardTables.updateStats(
        state, it -> it.setSurplusContainers(it.getSurplusContainers() + added));
  }

  private void noteDamage(ByteString id, boolean was, boolean is) {
    if (was == is) {
      return;
    }
    if (is) {
      ShardTables.DAMAGED.put(state, id, None.getDefaultInstance());
    } else {
      ShardTables.DAMAGED.delete(state, id);
    }
    ShardTables.updateStats(
        state, it -> it.setDamagedSegments(it.getDamagedSegments() + (is ? 1 : -1)));
  }

  private void count(ByteString id, ContainerRecord container, int sign) {
    if (container.getCondemned()) {
      return;
    }
    int ofBytes = countsHere(id) ? sign : 0;
    ShardTables.updateStats(
        state,
        it ->
            it.setContainers(it.getContainers() + sign)
                .setStoredBytes(it.getStoredBytes() + ofBytes * container.getSize())
                .setUncompressedBytes(
                    it.getUncompressedBytes() + ofBytes * container.getUncompressedSize()));
  }
}
