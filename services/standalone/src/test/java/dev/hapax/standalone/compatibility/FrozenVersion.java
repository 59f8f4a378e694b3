package dev.hapax.standalone.compatibility;

import dev.hapax.standalone.fixture.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A folder that {@code bin/freeze} wrote. */
record FrozenVersion(Path folder) {
  static List<FrozenVersion> all() throws IOException {
    try (Stream<Path> folders = Files.list(Checkout.ROOT.resolve("compatibility"))) {
      return folders.filter(Files::isDirectory).sorted().map(FrozenVersion::new).toList();
    }
  }

  /** A packed {@link Site}. */
  Path archive() {
    return folder.resolve("stored.tar.gz");
  }

  @Override
  public String toString() {
    return folder.getFileName().toString();
  }
}
