package dev.hapax.dedup.task;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.Container;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.ContainerRecord;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.SegmentRepair;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Finds damage in a shard's containers, and rebuilds a damaged segment from other copies of its
 * chunks.
 */
record RepairTask(TaskStep step) {
  private static final long BYTES_PER_STEP = 8 << 20;
  private static final int CONTAINERS_PER_STEP = 100;
  private static final int DAMAGED_PER_STEP = 64;

  void verify(Cursor cursor) {
    Map<ByteString, ContainerRecord> page =
        ShardTables.CONTAINERS.page(
            step.state, ByteString.EMPTY, Bytes.successor(cursor.getAfter()), CONTAINERS_PER_STEP);
    int segmentsSeen = 0;
    for (Map.Entry<ByteString, ContainerRecord> container : page.entrySet()) {
      ByteString id = container.getKey();
      Map<ByteString, SegmentRecord> segments =
          ShardTables.segmentsIn(step.state, id, container.getValue());
      boolean sound =
          segments.isEmpty()
              || hasSoundFrame(id, container.getValue())
              // The container may have been rewritten for its surplus since the look-up above.
              || ShardTables.segmentsIn(step.state, id, container.getValue()).isEmpty();
      // Reads need no directory, but a restore does. The shard's records make a new one.
      if (sound) {
        step.examine(segments);
      } else {
        step.move(segments);
      }
      step.result
          .setContainersSeen(step.result.getContainersSeen() + 1)
          .setContainersFound(sound ? 0 : 1);
      step.resumeAfter(id);
      segmentsSeen += segments.size();
      // The findings and the new directory must each fit in a Kafka record.
      if (!sound
          || step.bytesRead() >= BYTES_PER_STEP
          || segmentsSeen >= 256
          || step.isOutOfTime()) {
        return;
      }
    }
  }

  void examine(List<ByteString> segmentIds) {
    Refusal.require(
        segmentIds.size() <= Limits.MAX_STEP_SEGMENTS,
        "that is too many segments to examine at once");
    // The segments are read one by one, since they may lie far apart in their containers.
    segmentIds.stream().takeWhile(_ -> !step.isOutOfTime()).forEach(this::examine);
  }

  void examineDamaged(Cursor cursor) {
    for (ByteString id :
        ShardTables.DAMAGED
            .page(
                step.state, ByteString.EMPTY, Bytes.successor(cursor.getAfter()), DAMAGED_PER_STEP)
            .keySet()) {
      examine(id);
      step.resumeAfter(id);
      if (step.isOutOfTime()) {
        return;
      }
    }
  }

  private void examine(ByteString id) {
    ShardTables.SEGMENTS.find(step.state, id).ifPresent(record -> step.examine(Map.of(id, record)));
  }

  /** The segment keeps its id and ordinals, so this repairs every recipe that names it. */
  void rebuild(SegmentRepair repair) {
    ByteString id = repair.getSegmentId();
    SegmentRecord record =
        ShardTables.SEGMENTS.find(step.state, id).filter(SegmentRecord::getDamaged).orElse(null);
    if (record == null) {
      return;
    }
    List<Segment> donors = new ArrayList<>();
    int newestKey = 0;
    for (ByteString donorId : repair.getDonorIdsList()) {
      SegmentRecord donor = ShardTables.SEGMENTS.find(step.state, donorId).orElse(null);
      if (donor != null && donor.getZoneId().equals(record.getZoneId())) {
        SegmentRecord source =
            donorId.equals(id) ? donor.toBuilder().setLocation(donor.getOriginal()).build() : donor;
        donors.add(step.read(Map.of(donorId, source)).getFirst().segment());
        newestKey = Math.max(newestKey, donor.getDataKey());
      }
    }
    if (!donors.isEmpty()) {
      step.rebuild(id, record, donors, newestKey);
    }
  }

  private boolean hasSoundFrame(ByteString id, ContainerRecord container) {
    return step.reader
        .unlessDamaged(() -> Container.readDirectory(step.blobs, id, container.getSize()))
        .filter(Container.StoredDirectory::sound)
        .isPresent();
  }
}
