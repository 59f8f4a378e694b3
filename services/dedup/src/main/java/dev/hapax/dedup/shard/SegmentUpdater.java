package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.SegmentRepair;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.ShardReply;
import java.util.List;
import java.util.Map;

/** Applies the results of a shard's tasks to its segments: findings of damage, and moves. */
record SegmentUpdater(State state, SegmentRegistry registry, FingerprintIndex index) {

  /** Applies findings. Lost chunks leave the index, so that their next upload stores a donor. */
  ShardReply.SegmentRepairs revise(ShardCommand.RecordFindings command) {
    ShardReply.SegmentRepairs.Builder repairs = ShardReply.SegmentRepairs.newBuilder();
    for (ShardCommand.RecordFindings.Finding finding : command.getFindingsList()) {
      ByteString id = finding.getSegmentId();
      SegmentRecord record =
          registry.segment(id).filter(it -> it.getRevision() == finding.getRevision()).orElse(null);
      if (record == null) {
        continue;
      }
      SegmentRecord.Builder found =
          record.toBuilder().setDamaged(finding.getDamaged()).setManifest(finding.getManifest());
      boolean isNews = !found.build().equals(record);
      if (isNews && finding.getDamaged()) {
        Retagger.noteLoss(state, record.getZoneId());
      }
      // The index changes before the record, so that the next check retries if this fails.
      for (SegmentRepair repair :
          indexSegments(Map.of(id, found.build()), FingerprintIndex.Origin.OWN_RECORDS)
              .getSegmentRepairsList()) {
        // The segment's own id stands for its original body.
        repairs.addSegmentRepairs(
            record.hasOriginal() ? repair.toBuilder().addDonorIds(id).build() : repair);
      }
      if (isNews) {
        registry.change(id, record, found);
      }
    }
    return repairs.build();
  }

  void relocate(ContainerWritten container) {
    Directory directory = container.getDirectory();
    if (registry.isBelowFloor(directory.getContainerId())) {
      throw ContainerRegistrar.tooLate();
    }
    for (Directory.Batch batch : directory.getBatchesList()) {
      batch
          .getEntriesList()
          .forEach(entry -> ContainerRegistrar.requireCurrentKey(state, batch.getZoneId(), entry));
    }
    if (!registry.addContainer(container)) {
      return;
    }
    for (Directory.Batch batch : directory.getBatchesList()) {
      for (DirectoryEntry entry : batch.getEntriesList()) {
        ByteString id = entry.getSegmentId();
        SegmentRecord old =
            registry
                .segment(id)
                .filter(it -> it.getRevision() + 1 == entry.getRevision())
                .orElse(null);
        if (old != null) {
          registry.change(
              id,
              old,
              ShardTables.recordOf(directory.getContainerId(), batch.getZoneId(), entry)
                  .setGeneration(old.getGeneration()));
        }
      }
    }
    // Another node may have moved the same segments first.
    registry.listIfSurplus(directory.getContainerId());
  }

  /** Makes the index agree with the manifests of some segments of one zone. */
  LookupResult indexSegments(
      Map<ByteString, SegmentRecord> ofZone, FingerprintIndex.Origin origin) {
    List<DirectoryEntry> ofChunks =
        ofZone.entrySet().stream()
            .filter(it -> !Format.isPage(it.getValue().getManifest()))
            .map(it -> SegmentRegistry.entryOf(it.getKey(), it.getValue()))
            .toList();
    return ofChunks.isEmpty()
        ? LookupResult.getDefaultInstance()
        : index.indexSegments(ofZone.values().iterator().next().getZoneId(), ofChunks, origin);
  }
}
