package dev.hapax.dedup.task;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.Container;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Locations;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.SegmentRecord;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Copies segments out of containers that the shard cannot register. The enclave checks each one, so
 * nothing rests on the container's directory.
 */
final class Salvage {
  private Salvage() {}

  /**
   * An orphan may have the only copy of a segment: Kafka may have gone back to before a compaction
   * whose sources are deleted. Returns whether the orphan has to stay for now.
   */
  static boolean fromOrphan(TaskStep step, Directory directory) {
    Map<ByteString, Boolean> existing = new HashMap<>();
    Map<ByteString, SegmentRecord> copies = new LinkedHashMap<>();
    for (DirectoryEntry entry : entriesOf(directory)) {
      SegmentRecord record =
          ShardTables.SEGMENTS.find(step.state, entry.getSegmentId()).orElse(null);
      if (record == null || !Locations.isPlausible(record.getLocation())) {
        continue;
      }
      boolean isLost =
          record.getDamaged()
              || !existing.computeIfAbsent(
                  record.getLocation().getContainerId(),
                  id -> step.blobs.exists(BlobNames.container(id)));
      if (isLost) {
        copies.put(
            entry.getSegmentId(),
            ShardTables.recordOf(directory.getContainerId(), record.getZoneId(), entry)
                .setManifest(record.getManifest())
                .setRevision(record.getRevision())
                .build());
      }
      if (step.isOutOfTime()) {
        step.recover(copies);
        return true;
      }
    }
    step.recover(copies);
    return !copies.isEmpty();
  }

  /**
   * Writes a container with those segments of a damaged directory that pass their own checks. The
   * new container stands in for the damaged one, so it has the same shard and generation.
   */
  static Optional<ContainerWritten> fromDamagedDirectory(TaskStep step, Directory directory) {
    ByteString id = directory.getContainerId();
    Map<ByteString, Boolean> zones = new HashMap<>();
    Map<ByteString, SegmentRecord> listed = new LinkedHashMap<>();
    Map<ByteString, Integer> shardCounts = new HashMap<>();
    for (Directory.Batch batch : directory.getBatchesList()) {
      if (!zones.computeIfAbsent(
          batch.getZoneId(),
          zone -> zone.size() == Limits.ID_BYTES && step.blobs.exists(BlobNames.zoneKey(zone)))) {
        continue;
      }
      for (DirectoryEntry entry : batch.getEntriesList()) {
        if (entry.getSegmentId().size() == Limits.ID_BYTES) {
          listed.put(
              entry.getSegmentId(), ShardTables.recordOf(id, batch.getZoneId(), entry).build());
          shardCounts.put(entry.getSegmentId(), batch.getShards());
        }
      }
    }

    var container = new Container();
    for (TaskStep.StoredSegment stored : step.read(listed)) {
      if (step.passesItsCheck(stored)) {
        SegmentRecord record = stored.record();
        DirectoryEntry.Builder history =
            DirectoryEntry.newBuilder().setRevision(record.getRevision());
        container.add(
            ByteString.EMPTY,
            SegmentBatch.newBuilder()
                .setZoneId(record.getZoneId())
                .setGeneration(ContainerIds.generationOf(id))
                .setShards(shardCounts.getOrDefault(stored.segment().getId(), 0))
                .addSegments(stored.segment())
                .build(),
            (record.hasOriginal() ? history.setOriginal(record.getOriginal()) : history).build());
      }
    }
    return container.isEmpty()
        ? Optional.empty()
        : Optional.of(container.writeTo(step.blobs, ContainerIds.shardOf(id)));
  }

  private static List<DirectoryEntry> entriesOf(Directory directory) {
    return directory.getBatchesList().stream().flatMap(it -> it.getEntriesList().stream()).toList();
  }
}
