package dev.hapax.cli.files;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class PathSafetyTest {
  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "..",
        "../x",
        "a/../../x",
        "/x",
        "a//b",
        "a//",
        "./a",
        "a\0b",
        "",
        "/",
        "//%FC",
        "/%2E%2E",
        "/%fc",
        "/%C3%BC"
      })
  void refusesNamesThatAreNotPlainPaths(String name) {
    assertThatThrownBy(() -> new TargetFolder(root).resolve(name)).hasMessageContaining("its name");
  }

  @ParameterizedTest
  @ValueSource(strings = {"link/", "link/x"})
  void refusesLinksInTheTarget(String name) throws IOException {
    Files.createSymbolicLink(root.resolve("link"), root.getParent());
    assertThatThrownBy(() -> new TargetFolder(root).prepare(name))
        .hasMessageContaining("symbolic link");
  }
}
