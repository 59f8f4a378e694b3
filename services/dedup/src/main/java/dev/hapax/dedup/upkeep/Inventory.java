package dev.hapax.dedup.upkeep;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.dedup.container.Container;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.ShardCommand;
import dev.hapax.protocol.shard.UpkeepResult;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Goes through a shard's blobs by their listing, for those that its state does not know. */
final class Inventory {
  private static final Logger LOG = LoggerFactory.getLogger(Inventory.class);
  private static final int NAMES_PER_STEP = 2000;
  private static final int DIRECTORIES_PER_STEP = 100;
  private static final int DIRECTORY_BYTES_PER_STEP = 4 << 20;

  private final Step step;

  Inventory(Step step) {
    this.step = step;
  }

  /** Left by a crash between a write and its record, or between a condemnation and its delete. */
  void findOrphans(Cursor cursor) {
    for (BlobStore.Listed blob : list(cursor, NAMES_PER_STEP)) {
      BlobNames.containerId(blob.name())
          .filter(id -> ShardTables.CONTAINERS.find(step.state, id).isEmpty())
          .ifPresent(step::condemn);
      step.goOnAfter(ByteString.copyFromUtf8(blob.name()));
    }
  }

  void restore(Cursor cursor) {
    UpkeepResult.Builder result = step.result;
    for (BlobStore.Listed blob : list(cursor, DIRECTORIES_PER_STEP)) {
      BlobNames.containerId(blob.name()).ifPresent(id -> restore(id, blob));
      step.goOnAfter(ByteString.copyFromUtf8(blob.name()));
      if (result.getBytesRead() >= DIRECTORY_BYTES_PER_STEP) {
        return;
      }
    }
  }

  private void restore(ByteString id, BlobStore.Listed blob) {
    UpkeepResult.Builder result = step.result;
    result
        .setContainersSeen(result.getContainersSeen() + 1)
        .setGeneration(Math.max(result.getGeneration(), ContainerIds.generationOf(id)));
    Optional<Container.Frame> frame =
        step.unlessDamaged(() -> Container.readFrame(step.blobs, id, blob.size()));
    if (frame.isEmpty()) {
      LOG.error(
          "The directory of {} cannot be read, so its segments are not restored", blob.name());
      result.setContainersFound(result.getContainersFound() + 1);
      return;
    }
    ContainerWritten written =
        ContainerWritten.newBuilder()
            .setDirectory(frame.get().directory())
            .setSize(blob.size())
            .build();
    result
        .setBytesRead(result.getBytesRead() + written.getSerializedSize())
        .addCommands(ShardCommand.newBuilder().setRestore(written));
  }

  private List<BlobStore.Listed> list(Cursor cursor, int limit) {
    return step.blobs.list(
        BlobNames.containersOf(step.shard), cursor.getAfter().toStringUtf8(), limit);
  }
}
