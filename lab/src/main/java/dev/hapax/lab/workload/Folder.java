package dev.hapax.lab.workload;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The regular files under a folder, sorted by path.
 *
 * @param skipped symbolic links and special files
 */
record Folder(List<Path> files, int skipped) {
  static Folder list(Path root) throws IOException {
    // The folder itself may be named through a link.
    try (Stream<Path> tree = Files.walk(root.toRealPath())) {
      List<Path> all = tree.filter(it -> !Files.isDirectory(it, NOFOLLOW_LINKS)).sorted().toList();
      List<Path> files =
          all.stream().filter(it -> Files.isRegularFile(it, NOFOLLOW_LINKS)).toList();
      return new Folder(files, all.size() - files.size());
    }
  }
}
