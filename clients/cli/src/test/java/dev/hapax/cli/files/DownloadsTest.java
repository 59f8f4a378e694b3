package dev.hapax.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hapax.sdk.ObjectInfo;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class DownloadsTest {
  private static final FileMetadata NONE = metadata(Map.of());
  private static final FileMetadata LINK = metadata(Map.of("hapax-type", "symlink"));

  @TempDir Path root;
  private Path file;

  @BeforeEach
  void name() {
    file = root.resolve("file");
  }

  @Test
  void aBrokenDownloadLeavesTheOldFileAlone() throws IOException {
    Files.writeString(file, "old");
    InputStream broken = InputStream.nullInputStream();
    broken.close();
    assertThatThrownBy(() -> Downloads.writeNamed(file, broken, NONE))
        .isInstanceOf(IOException.class);
    assertThat(root.toFile().list()).containsExactly("file");
    assertThat(file).hasContent("old");
  }

  @Test
  void aPrivateFileIsPrivateWhileItIsWritten() throws IOException {
    Files.setAttribute(Files.writeString(file, "old"), "unix:mode", 0644);
    List<Object> modes = new ArrayList<>();
    var watcher =
        new InputStream() {
          @Override
          public int read() {
            return -1;
          }

          @Override
          public int read(byte[] buffer, int offset, int length) throws IOException {
            try (Stream<Path> entries = Files.list(root)) {
              modes.add(
                  FileStamp.of(entries.filter(it -> !it.equals(file)).findAny().get()).mode());
            }
            return -1;
          }
        };
    Downloads.writeNamed(file, watcher, withMode("0600").forRange());
    assertThat(modes).containsExactly(0600);
    assertThat(FileStamp.of(file).mode()).isEqualTo(0600);
  }

  @ParameterizedTest
  @CsvSource({"644, 755, 755", "600, 755, 700", "640, 644, 640", "666, 400, 400", "604, , 604"})
  void getOpensAFileToNobodyNew(String present, String stored, String result) throws IOException {
    Files.setAttribute(Files.createFile(file), "unix:mode", Integer.parseInt(present, 8));
    Downloads.writeNamed(file, text("new"), stored == null ? NONE : withMode(stored));
    assertThat(Integer.toOctalString(FileStamp.of(file).mode())).isEqualTo(result);
  }

  @Test
  void getSkipsASetuidBitAndSaysSo() throws IOException {
    assertThatThrownBy(() -> Downloads.writeNamed(file, text("x"), withMode("4755")))
        .hasMessageContaining("skipped its setuid");
    assertThat(FileStamp.of(file).mode()).isEqualTo(0755);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4096, 4097, 256 << 10, (256 << 10) + 1, 1 << 20})
  void zerosAtEitherEndAreKept(int zeros) throws IOException {
    for (String content : List.of("\0".repeat(zeros), "%1$sx%1$s".formatted("\0".repeat(zeros)))) {
      Downloads.writeNamed(file, text(content), NONE);
      assertThat(file).hasBinaryContent(content.getBytes(UTF_8));
    }
  }

  @Test
  void getMakesALinkThatStaysInItsFolder() throws IOException {
    Downloads.writeNamed(file, text("a/b"), LINK);
    assertThat(Files.readSymbolicLink(file)).hasToString("a/b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/etc", "..", "a/../../b", "", "a\0b"})
  void getMakesNoOtherLink(String target) {
    assertThatThrownBy(() -> Downloads.writeNamed(file, text(target), LINK))
        .hasMessageContaining("it is a symbolic link");
    assertThat(root).isEmptyDirectory();
  }

  @Test
  void getWritesToNoDeviceThroughALinkThatMayBeABuckets() throws IOException {
    Files.createSymbolicLink(file, Path.of("/dev/null"));
    assertThatThrownBy(() -> Downloads.writeNamed(file, text("x"), NONE))
        .hasMessageContaining("is a symbolic link");
  }

  @Test
  void aModeThatIsNoModeIsNamed() {
    assertThatThrownBy(() -> withMode("rw-")).hasMessageContaining("hapax-mode 'rw-'");
  }

  private static FileMetadata withMode(String mode) {
    return metadata(Map.of("hapax-mode", mode));
  }

  private static FileMetadata metadata(Map<String, String> fields) {
    return FileMetadata.of(new ObjectInfo("key", 1, "etag", Instant.EPOCH, "", fields));
  }

  private static InputStream text(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }
}
