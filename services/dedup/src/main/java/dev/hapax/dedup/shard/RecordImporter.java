package dev.hapax.dedup.shard;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.CopiedRecords;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.Generations;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.SegmentRepair;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes over containers that others wrote: a parent's in a split, and an earlier cluster's in a
 * restore or whenever one turns up after it.
 */
record RecordImporter(State state, int shard, SegmentRegistry registry, SegmentUpdater updater) {
  private static final Logger LOG = LoggerFactory.getLogger(RecordImporter.class);

  /** The chunks of this many segments must fit in one look-up. */
  private static final int SEGMENTS_PER_REINDEX = 200;

  /** Imports a parent's records. Containers come last, so a failed batch can be sent again. */
  void accept(CopiedRecords copied) {
    Map<ByteString, SegmentRecord> added = new LinkedHashMap<>();
    List<Map.Entry<ByteString, SegmentRecord>> unindexed = new ArrayList<>();
    for (CopiedRecords.Segment segment : copied.getSegmentsList()) {
      Optional<SegmentRecord> known = registry.segment(segment.getId());
      if (known.isEmpty()) {
        added.put(segment.getId(), segment.getRecord());
      }
      SegmentRecord record = known.orElse(segment.getRecord());
      if (ShardTables.CONTAINERS.find(state, record.getLocation().getContainerId()).isEmpty()) {
        unindexed.add(Map.entry(segment.getId(), record));
      }
    }
    registry.add(added);
    for (int at = 0; at < unindexed.size(); at += SEGMENTS_PER_REINDEX) {
      Map<ByteString, SegmentRecord> some = new LinkedHashMap<>();
      unindexed.stream()
          .skip(at)
          .limit(SEGMENTS_PER_REINDEX)
          .forEach(it -> some.put(it.getKey(), it.getValue()));
      index(some, FingerprintIndex.Origin.PARENT);
    }
    copied
        .getCondemnedIdsList()
        .forEach(id -> ShardTables.CONDEMNED.put(state, id, None.getDefaultInstance()));
    copied.getContainersList().forEach(it -> registry.addContainer(it.getId(), it.getRecord()));
  }

  void adopt(ContainerWritten container) {
    ByteString containerId = container.getDirectory().getContainerId();
    boolean restoring = ShardTables.generations(state).getCurrent() == 0;
    if (!(restoring || ShardTables.awaitsAdoption(state, containerId))
        || !registry.addContainer(container)) {
      return;
    }
    Map<ByteString, SegmentRecord> added = new LinkedHashMap<>();
    for (Directory.Batch batch : container.getDirectory().getBatchesList()) {
      if (!isForThisShard(containerId, batch)) {
        continue;
      }
      for (DirectoryEntry entry : batch.getEntriesList()) {
        ByteString id = entry.getSegmentId();
        SegmentRecord.Builder record = ShardTables.recordOf(containerId, batch.getZoneId(), entry);
        SegmentRecord other = registry.segment(id).orElse(null);
        if (other == null) {
          added.put(id, record.build());
        } else if (restoring && other.getRevision() < entry.getRevision()) {
          // A copy is replaced only before there is an index, which could name chunks that it
          // lacks.
          registry.change(id, other, record);
        } else if (other.getDamaged() && !other.hasOriginal()) {
          registry.change(id, other, other.toBuilder().setOriginal(record.getLocation()));
        }
      }
    }
    registry.add(added);
    if (!restoring) {
      index(added, FingerprintIndex.Origin.OWN_RECORDS);
    }
  }

  /** Indexes a page of restored segments. Returns the next page's key, or empty at the end. */
  ByteString reindex(ByteString from) {

    Map<ByteString, SegmentRecord> page =
        ShardTables.SEGMENTS.page(state, ByteString.EMPTY, from, SEGMENTS_PER_REINDEX);
    index(page, FingerprintIndex.Origin.OWN_RECORDS);
    return page.size() < SEGMENTS_PER_REINDEX
        ? ByteString.EMPTY
        : Bytes.successor(List.copyOf(page.keySet()).getLast());
  }

  /** Ends a restore's adoptions before indexing. Afterwards no copy replaces another. */
  void inheritBelow(long generation) {
    Generations.Builder generations = ShardTables.generations(state).toBuilder();
    generations
        .setCurrent(Math.max(generations.getCurrent(), generation))
        .setFloor(Math.max(generations.getFloor(), generation))
        .setInheritedBelow(Math.max(generations.getInheritedBelow(), generation));
    ShardTables.GENERATIONS.put(state, ByteString.EMPTY, generations.build());
  }

  /** What an ancestor wrote after the split has the same segment ids, but only its own chunks. */
  private boolean isForThisShard(ByteString containerId, Directory.Batch batch) {
    return batch.getShards() == 0
        || Limits.shardOf(shard, batch.getShards()) == ContainerIds.shardOf(containerId);
  }

  private void index(Map<ByteString, SegmentRecord> segments, FingerprintIndex.Origin origin) {
    ShardMarkSet.byZone(segments).forEach(ofZone -> indexZone(ofZone, origin));
  }

  /** A segment whose manifest is damaged can still be read. It only stays out of the index. */
  private void indexZone(Map<ByteString, SegmentRecord> ofZone, FingerprintIndex.Origin origin) {
    try {
      LookupResult entered = updater.indexSegments(ofZone, origin);
      // A scrub would take segments under retired keys for damage.
      entered
          .getRetiredIdsList()
          .forEach(id -> registry.remove(id, requireNonNull(ofZone.get(id))));
      for (SegmentRepair repair : entered.getSegmentRepairsList()) {
        SegmentRecord record = requireNonNull(ofZone.get(repair.getSegmentId()));
        registry.change(repair.getSegmentId(), record, record.toBuilder().setDamaged(true));
      }
    } catch (Refusal refusal) {
      refusal.rethrowUnless(Reason.DAMAGED);
      if (ofZone.size() == 1) {
        LOG.warn(
            "Segment {} is not indexed: {}",
            Bytes.hex(ofZone.keySet().iterator().next()),
            refusal.getMessage());
      } else {
        ofZone.forEach((id, record) -> indexZone(Map.of(id, record), origin));
      }
    }
  }
}
