package dev.hapax.blobstore;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ContainerIds;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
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
public final class Container {
  public static final int MAX_BYTES = 8 << 20;

  /** The directory must also fit in a Kafka record. */
  private static final int MAX_DIRECTORY_BYTES = 512 * 1024;

  /** The last batch may take a directory past the limit above, but not past a Kafka record. */
  private static final int MAX_READ_DIRECTORY_BYTES = 2 << 20;

  private static final int TRAILER_BYTES = 2 * Integer.BYTES;

  /** A directory as it was read back, and whether it and the header passed their checks. */
  public record StoredDirectory(
      Directory directory, boolean directoryIsSound, boolean headerIsSound) {
    public boolean sound() {
      return directoryIsSound && headerIsSound;
    }
  }

  private final Directory.Builder directory = Directory.newBuilder();
  private final List<ByteString> parts =
      new ArrayList<>(List.of(Bytes.wrap(Format.CONTAINER.header())));
  private int size = Format.HEADER_BYTES;
  private int directoryBytes;
  private long generation;

  /** A full container exceeds its limits by at most its last batch. */
  public boolean isFull() {
    return size >= MAX_BYTES || directoryBytes >= MAX_DIRECTORY_BYTES;
  }

  public boolean isEmpty() {
    return directory.getBatchesCount() == 0;
  }

  public int size() {
    return size + directoryBytes;
  }

  public void add(ByteString requestId, SegmentBatch segments) {
    add(requestId, segments, DirectoryEntry.getDefaultInstance());
  }

  /** Adds segments that move from another container. Each entry starts as the given one. */
  public void add(ByteString requestId, SegmentBatch segments, DirectoryEntry history) {
    Directory.Batch.Builder batch =
        Directory.Batch.newBuilder()
            .setRequestId(requestId)
            .setZoneId(segments.getZoneId())
            .setGeneration(segments.getGeneration())
            .setShards(segments.getShards());
    for (Segment segment : segments.getSegmentsList()) {
      DirectoryEntry.Builder entry =
          history.toBuilder()
              .setSegmentId(segment.getId())
              .setOffset(size)
              .setLength(segment.getBody().size())
              .setManifest(segment.getManifest())
              .setContentBytes(segment.getContentBytes());
      batch.addEntries(
          Format.SEGMENT.isKindOf(segment.getBody())
              ? entry.setDataKey(Format.keyVersionOf(segment.getBody()))
              : entry);
      parts.add(segment.getBody());
      size += segment.getBody().size();
    }
    directory.addBatches(batch);
    directoryBytes += batch.build().getSerializedSize();
    generation = Math.max(generation, segments.getGeneration());
  }

  public ContainerWritten writeTo(BlobStore blobs, int shard) {
    byte[] encoded =
        Format.DIRECTORY.encode(
            directory.setContainerId(ContainerIds.draw(shard, generation)).build());
    byte[] end =
        ByteBuffer.allocate(encoded.length + TRAILER_BYTES)
            .put(encoded)
            .putInt(encoded.length)
            .putInt(crcOf(Bytes.wrap(encoded)))
            .array();
    parts.add(Bytes.wrap(end));
    blobs.put(BlobNames.container(directory.getContainerId()), parts);
    return ContainerWritten.newBuilder()
        .setDirectory(directory)
        .setSize((long) size + end.length)
        .build();
  }

  /** Also returns a directory that parses but fails its checksum. The caller must not trust it. */
  public static StoredDirectory readDirectory(BlobStore blobs, ByteString id, long size) {
    String name = BlobNames.container(id);
    if (size < Format.HEADER_BYTES + TRAILER_BYTES) {
      throw Refusal.damaged("the container " + name + " is cut short");
    }
    ByteBuffer trailer =
        blobs.read(name, size - TRAILER_BYTES, TRAILER_BYTES).asReadOnlyByteBuffer();
    int length = trailer.getInt();
    if (length < 0 || length > Math.min(size - TRAILER_BYTES, MAX_READ_DIRECTORY_BYTES)) {
      throw Refusal.damaged("the container " + name + " does not end in a directory");
    }
    ByteString encoded = blobs.read(name, size - TRAILER_BYTES - length, length);
    return new StoredDirectory(
        Format.DIRECTORY.decode(encoded, Directory.parser()).toBuilder().setContainerId(id).build(),
        crcOf(encoded) == trailer.getInt(),
        blobs.read(name, 0, Format.HEADER_BYTES).equals(Bytes.wrap(Format.CONTAINER.header())));
  }

  public List<ByteString> requestIds() {
    return directory.getBatchesList().stream().map(Directory.Batch::getRequestId).toList();
  }

  private static int crcOf(ByteString bytes) {
    var crc = new CRC32C();
    crc.update(bytes.asReadOnlyByteBuffer());
    return (int) crc.getValue();
  }
}
