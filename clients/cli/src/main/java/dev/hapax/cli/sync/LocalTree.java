package dev.hapax.cli.sync;

import dev.hapax.cli.files.TargetFolder;
import dev.hapax.cli.output.Failure;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a folder holds, by name relative to it. Links are not followed.
 *
 * @param skipped the kind of each entry that is neither a file nor a folder
 * @param unreadable what could not be listed, so that the rest is not the whole
 */
record LocalTree(
    SortedMap<String, Stamp> files, SortedMap<String, String> skipped, List<Failure> unreadable) {

  static LocalTree empty() {
    return new LocalTree(new TreeMap<>(), new TreeMap<>(), new ArrayList<>());
  }

  static LocalTree read(Path folder) throws IOException {
    Path root = folder.toRealPath();
    if (!Files.isDirectory(root)) {
      throw new NotDirectoryException(folder.toString());
    }
    LocalTree tree = empty();
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            tree.add(root.relativize(file), attributes);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException cause) {
            return postVisitDirectory(file, cause);
          }

          @Override
          public FileVisitResult postVisitDirectory(Path directory, @Nullable IOException cause) {
            if (cause != null) {
              tree.unreadable.add(Failure.failed(Failure.of(cause).reason()));
            }
            return FileVisitResult.CONTINUE;
          }
        });
    return tree;
  }

  private void add(Path relative, BasicFileAttributes attributes) {
    if (!survivesAsText(relative)) {
      unreadable.add(Failure.failed(relative + ": its name is not UTF-8"));
    } else if (attributes.isRegularFile()) {
      files.put(relative.toString(), Stamp.of(attributes));
    } else {
      skipped.put(relative.toString(), TargetFolder.kindOf(attributes));
    }
  }

  private static boolean survivesAsText(Path path) {
    try {
      return Path.of(path.toString()).equals(path);
    } catch (InvalidPathException e) {
      return false;
    }
  }
}
