package dev.hapax.dedup.container;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.SegmentBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * A container being filled. As a blob: format header, segment bodies, directory, then the
 * directory's length and CRC-32C. The directory lets index and locations be rebuilt from it.
 */
final class Container {
  private static final int MAX_BYTES = 8 << 20;

  /** The directory is also a Kafka record. */
  private static final int MAX_DIRECTORY_BYTES = 512 * 1024;

  private final Directory.Builder directory =
      Directory.newBuilder().setContainerId(Bytes.randomId());
  private final List<ByteString> parts =
      new ArrayList<>(List.of(Bytes.wrap(Format.CONTAINER.header())));
  private int size = Format.HEADER_BYTES;
  private int directoryBytes;

  /** It passes its limits by at most the last batch. */
  boolean isFull() {
    return size >= MAX_BYTES || directoryBytes >= MAX_DIRECTORY_BYTES;
  }

  void add(ByteString requestId, SegmentBatch segments) {
    Directory.Batch.Builder batch =
        Directory.Batch.newBuilder().setRequestId(requestId).setZoneId(segments.getZoneId());
    for (Segment segment : segments.getSegmentsList()) {
      batch.addEntries(
          DirectoryEntry.newBuilder()
              .setSegmentId(segment.getId())
              .setOffset(size)
              .setLength(segment.getBody().size())
              .setManifest(segment.getManifest()));
      parts.add(segment.getBody());
      size += segment.getBody().size();
    }
    directory.addBatches(batch);
    directoryBytes += batch.build().getSerializedSize();
  }

  ContainerWritten writeTo(BlobStore blobs) {
    byte[] encoded = Format.DIRECTORY.encode(directory.build());
    var crc = new CRC32C();
    crc.update(encoded);
    byte[] end =
        ByteBuffer.allocate(encoded.length + 2 * Integer.BYTES)
            .put(encoded)
            .putInt(encoded.length)
            .putInt((int) crc.getValue())
            .array();
    parts.add(Bytes.wrap(end));
    blobs.put(BlobNames.container(directory.getContainerId()), parts);
    return ContainerWritten.newBuilder()
        .setDirectory(directory)
        .setSize((long) size + end.length)
        .build();
  }

  List<ByteString> requestIds() {
    return directory.getBatchesList().stream().map(Directory.Batch::getRequestId).toList();
  }
}
