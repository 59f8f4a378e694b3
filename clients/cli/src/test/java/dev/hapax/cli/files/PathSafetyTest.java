package dev.hapax.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class PathSafetyTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"..", "../x", "a/../../x", "/x", "a//b", "a/", "./a", "a\\b", "a\0b", ""})
  void refusesNamesThatAreNotPlainPaths(String name) {
    assertThatThrownBy(() -> new TargetFolder(root).resolve(name)).hasMessageContaining("its name");
  }

  @ParameterizedTest
  @ValueSource(strings = {"link", "link/x"})
  void refusesLinksInTheTarget(String name) throws IOException {
    Files.createSymbolicLink(root.resolve("link"), root.getParent());
    assertThatThrownBy(() -> new TargetFolder(root).resolve(name))
        .hasMessageContaining("symbolic link");
  }

  @Test
  void aBrokenDownloadLeavesTheOldFileAlone() throws IOException {
    Path file = Files.writeString(root.resolve("file"), "old");
    InputStream broken = InputStream.nullInputStream();
    broken.close();
    assertThatThrownBy(() -> Downloads.writeNamed(file, broken)).isInstanceOf(IOException.class);
    assertThat(root.toFile().list()).containsExactly("file");
    assertThat(file).hasContent("old");
  }
}
