package dev.hapax.cli.sync;

import dev.hapax.cli.files.FileStamp;
import dev.hapax.cli.files.KeyPaths;
import dev.hapax.cli.output.Failure;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a folder holds, under the names that it has in a bucket. Links are not followed.
 *
 * @param unreadable the failures to list something, which make the entries incomplete
 */
record LocalTree(SortedMap<String, FileStamp> entries, List<Failure> unreadable) {

  static LocalTree empty() {
    return new LocalTree(new TreeMap<>(), new ArrayList<>());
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
          public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
            return directory.equals(root)
                ? FileVisitResult.CONTINUE
                : visitFile(directory, attributes);
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            try {
              FileStamp stamp = FileStamp.of(file);
              String name = KeyPaths.keyOf(root.relativize(file));
              tree.entries.put(stamp.kind() == FileStamp.Kind.FOLDER ? name + "/" : name, stamp);
              return FileVisitResult.CONTINUE;
            } catch (IOException e) {
              return visitFileFailed(file, e);
            }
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

  /** Returns the sockets, FIFOs and devices, which no object can represent. */
  List<String> specialFiles() {
    return entries.entrySet().stream()
        .filter(entry -> entry.getValue().kind() == FileStamp.Kind.SPECIAL)
        .map(Map.Entry::getKey)
        .toList();
  }
}
