package dev.hapax.dedup.container;

import static dev.hapax.enclave.rig.Samples.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.blobstore.Container;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import dev.hapax.protocol.shard.SegmentBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContainerTest {
  private final Container container = new Container();

  @Test
  void isHeaderBodiesDirectoryLengthAndChecksum(@TempDir Path folder) throws IOException {
    List<Segment> segments = List.of(segment(100, 10), segment(300, 20), segment(7, 30));
    container.add(Bytes.of(1), batch(segments.subList(0, 2)));
    container.add(Bytes.of(2), batch(segments.subList(2, 3)));
    var blobs = new FileBlobStore(folder);
    ContainerWritten written = container.writeTo(blobs, 0);

    Directory directory = written.getDirectory();
    byte[] encoded = Format.DIRECTORY.encode(directory);
    var crc = new CRC32C();
    crc.update(encoded);
    ByteBuffer expected = ByteBuffer.allocate((int) written.getSize()).put(new byte[] {0x25, 1});
    segments.forEach(segment -> segment.getBody().copyTo(expected));
    expected.put(encoded).putInt(encoded.length).putInt((int) crc.getValue());
    assertThat(blobs.read(BlobNames.container(directory.getContainerId())).toByteArray())
        .isEqualTo(expected.array());
    assertThat(
            directory.getBatchesList().stream()
                .flatMap(it -> it.getEntriesList().stream())
                .map(DirectoryEntry::getOffset))
        .containsExactly(2, 102, 402);
    assertThat(container.requestIds()).containsExactly(Bytes.of(1), Bytes.of(2));
  }

  @ParameterizedTest
  @CsvSource({"4194304, 0", "0, 262144"})
  void fillsUpByItsBodiesOrByItsDirectory(int bodyBytes, int manifestBytes) {
    container.add(Bytes.of(1), batch(List.of(segment(bodyBytes, manifestBytes))));
    assertThat(container.isFull()).isFalse();
    container.add(Bytes.of(2), batch(List.of(segment(bodyBytes, manifestBytes))));
    assertThat(container.isFull()).isTrue();
  }

  private static Segment segment(int bodyBytes, int manifestBytes) {
    return Segment.newBuilder()
        .setId(Bytes.randomId())
        .setBody(randomBytes(1, bodyBytes))
        .setManifest(randomBytes(2, manifestBytes))
        .build();
  }

  private static SegmentBatch batch(List<Segment> segments) {
    return SegmentBatch.newBuilder().addAllSegments(segments).build();
  }
}
