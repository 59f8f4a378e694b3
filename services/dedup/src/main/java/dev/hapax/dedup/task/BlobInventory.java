package dev.hapax.dedup.task;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Container;
import dev.hapax.dedup.shard.ShardTables;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Cursor;
import dev.hapax.protocol.shard.ShardTask;
import dev.hapax.protocol.shard.ShardTaskResult;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lists a shard's blobs to find the containers that its state does not know. */
final class BlobInventory {
  private static final Logger LOG = LoggerFactory.getLogger(BlobInventory.class);
  private static final int NAMES_PER_STEP = 2000;
  private static final int DIRECTORIES_PER_STEP = 100;
  private static final int DIRECTORY_BYTES_PER_STEP = 4 << 20;

  private final TaskStep step;

  /** The shard whose containers are listed. */
  private final int writer;

  private final long lastScrub;

  BlobInventory(TaskStep step, ShardTask request) {
    writer = request.hasAncestor() ? request.getAncestor() : step.shard;
    lastScrub = request.getLastScrub();
    this.step = step;
  }

  /** Finds blobs left by a crash before their registration, or after their condemnation. */
  void findOrphans(Cursor cursor, boolean condemn) {
    forEach(
        cursor,
        NAMES_PER_STEP,
        (id, blob) -> {
          if (ShardTables.awaitsAdoption(step.state, id)) {
            adopt(id, blob, /* salvages= */ false);
          } else if (writer == step.shard
              && ShardTables.CONTAINERS.find(step.state, id).isEmpty()) {
            if (!salvage(id, blob) && condemn) {
              step.condemn(id);
            }
          }
        });
  }

  /** Returns whether the orphan has to stay. */
  private boolean salvage(ByteString id, BlobStore.Listed blob) {
    Optional<Container.StoredDirectory> frame = frameOf(id, blob);
    if (frame.isPresent() && Salvage.fromOrphan(step, frame.get().directory())) {
      return true;
    }
    // A damaged directory may hide any segment, so a later scrub must have found none lost.
    return frame.filter(Container.StoredDirectory::directoryIsSound).isEmpty()
        && (ContainerIds.generationOf(id) >= lastScrub
            || ShardTables.stats(step.state).getDamagedSegments() > 0);
  }

  void restore(Cursor cursor) {
    forEach(cursor, DIRECTORIES_PER_STEP, (id, blob) -> adopt(id, blob, writer == step.shard));
  }

  /**
   * A container whose directory is damaged is not registered, so that it is never deleted, and is
   * adopted once a whole copy is in its place.
   */
  private void adopt(ByteString id, BlobStore.Listed blob, boolean salvages) {
    ShardTaskResult.Builder result = step.result;
    result
        .setContainersSeen(result.getContainersSeen() + 1)
        .setGeneration(Math.max(result.getGeneration(), ContainerIds.generationOf(id)));
    Optional<Container.StoredDirectory> frame = frameOf(id, blob);
    if (frame.filter(Container.StoredDirectory::directoryIsSound).isPresent()) {
      step.adopt(
          ContainerWritten.newBuilder()
              .setDirectory(frame.orElseThrow().directory())
              .setSize(blob.size())
              .build());
      return;
    }
    LOG.error(
        "The directory of {} is damaged, so it is left as it is. Put a whole copy there and scrub, or delete it",
        blob.name());
    result.setContainersFound(result.getContainersFound() + 1);
    frame
        .filter(_ -> salvages)
        .flatMap(it -> Salvage.fromDamagedDirectory(step, it.directory()))
        .ifPresent(step::adopt);
  }

  private Optional<Container.StoredDirectory> frameOf(ByteString id, BlobStore.Listed blob) {
    return step.reader.unlessDamaged(() -> Container.readDirectory(step.blobs, id, blob.size()));
  }

  private void forEach(Cursor cursor, int limit, BiConsumer<ByteString, BlobStore.Listed> work) {
    for (BlobStore.Listed blob :
        step.blobs.list(BlobNames.containersOf(writer), cursor.getAfter().toStringUtf8(), limit)) {
      BlobNames.containerId(blob.name()).ifPresent(id -> work.accept(id, blob));
      step.resumeAfter(ByteString.copyFromUtf8(blob.name()));
      // A second orphan's segments might not fit in the new container's directory.
      if (step.bytesRead() >= DIRECTORY_BYTES_PER_STEP
          || step.reader.bytesRead() > 0
          || step.isOutOfTime()
          || step.result.getContainersSeen() >= DIRECTORIES_PER_STEP) {
        return;
      }
    }
  }
}
