package dev.hapax.simulation.world;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PowerCutDiskTest {
  private final PowerCutDisk disk = new PowerCutDisk();

  @Test
  void contentAndNameEachNeedTheirOwnSync() throws IOException {
    Files.writeString(disk.path("/name-only"), "lost");
    DurableFiles.sync(disk.path("/"));
    Files.writeString(disk.path("/content-only"), "lost");
    DurableFiles.sync(disk.path("/content-only"));

    disk.cutPowerDroppingAll();

    assertThat(disk.files()).containsExactly("/name-only");
    assertThat(disk.totalBytes()).isZero();
  }

  @Test
  void aFileIsLostWithItsUnsyncedFolder() throws IOException {
    Files.createDirectories(disk.path("/a/b"));
    DurableFiles.write(disk.path("/a/b/file"), Bytes.of(1));
    disk.cutPowerDroppingAll();
    assertThat(disk.files()).isEmpty();
  }

  @Test
  void unsyncedDeletesAndRenamesAreUndone() throws IOException {
    DurableFiles.write(disk.path("/deleted"), Bytes.of(1));
    DurableFiles.write(disk.path("/moved"), Bytes.of(2));
    Files.delete(disk.path("/deleted"));
    Files.move(disk.path("/moved"), disk.path("/elsewhere"));
    assertThat(disk.files()).containsExactly("/elsewhere");
    disk.cutPowerDroppingAll();
    assertThat(disk.files()).containsExactly("/deleted", "/moved");
  }

  @Test
  void anUnsyncedWriteIsKeptDroppedOrTorn() throws IOException {
    Set<String> outcomes = new HashSet<>();
    for (int seed = 0; seed < 200; seed++) {
      DurableFiles.write(disk.path("/file"), ByteString.EMPTY);
      Files.writeString(disk.path("/file"), "ab");
      disk.cutPower(new SplittableRandom(seed));
      outcomes.add(Files.readString(disk.path("/file")));
    }
    assertThat(outcomes).containsExactlyInAnyOrder("", "a", "ab", "a\0", "\0\0");
  }

  @Test
  void pathsAndChannelsDoNotOutliveACut() throws IOException {
    Path old = disk.path("/file");
    DurableFiles.write(old, Bytes.of(1));
    try (FileChannel channel = FileChannel.open(old)) {
      disk.cutPowerDroppingAll();
      assertThatThrownBy(() -> channel.read(ByteBuffer.allocate(1)))
          .isInstanceOf(IOException.class);
    }
    assertThatThrownBy(() -> Files.size(old)).hasMessage("the power was cut");
    assertThat(Files.size(disk.path("/file"))).isEqualTo(8);
  }

  @Test
  void foldersAreListedAndDeletedOnceEmpty() throws IOException {
    var store = new FileBlobStore(disk.path("/blobs"));
    assertThat(store.isEmpty()).isTrue();
    store.put("a/b", List.of(Bytes.of(1)));
    assertThat(store.isEmpty()).isFalse();
    Path folder = disk.path("/blobs/a");
    try (Stream<Path> entries = Files.list(folder)) {
      assertThat(entries.map(Path::toString)).containsExactly("/blobs/a/b");
    }
    assertThatThrownBy(() -> Files.delete(folder)).isInstanceOf(DirectoryNotEmptyException.class);
    assertThat(Files.deleteIfExists(folder.resolve("b"))).isTrue();
    assertThat(Files.deleteIfExists(folder)).isTrue();
    assertThat(Files.deleteIfExists(folder)).isFalse();
  }

  @Test
  void damageIsDurable() throws IOException {
    for (String path : List.of("/flipped", "/removed", "/short")) {
      DurableFiles.write(disk.path(path), Bytes.of(0));
    }
    disk.flipByte("/flipped", 7);
    disk.truncate("/short", 3);
    disk.remove("/removed");
    disk.cutPowerDroppingAll();
    assertThat(disk.files()).containsExactly("/flipped", "/short");
    assertThat(Files.readAllBytes(disk.path("/flipped"))).isEqualTo(Bytes.of(255).toByteArray());
    assertThat(disk.totalBytes()).isEqualTo(11);
  }
}
