package dev.hapax.cli.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hapax.cli.output.Failure;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A folder that takes files named by a server. No name leads out of it. */
public record TargetFolder(Path root) {

  /** Why a name cannot be a path inside a folder, if it cannot. */
  public static Optional<String> flawOf(String name) {
    if (name.indexOf('\\') >= 0 || name.indexOf('\0') >= 0) {
      return Optional.of("its name has a backslash or NUL");
    }
    return Stream.of(name.split("/", -1)).anyMatch(Set.of("", ".", "..")::contains)
        ? Optional.of("its name has a part that is empty, '.' or '..'")
        : Optional.empty();
  }

  /**
   * The path for a name. Refuses if anything but folders leads to it, or anything but a file is
   * there.
   */
  public Path resolve(String name) throws IOException {
    flawOf(name)
        .ifPresent(flaw -> {
          throw Failure.failed(flaw);
        });
    Path file = root.resolve(name);
    Path step = root;
    for (Path part : root.getFileSystem().getPath(name)) {
      step = step.resolve(part);
      BasicFileAttributes found;
      try {
        found = Files.readAttributes(step, BasicFileAttributes.class, NOFOLLOW_LINKS);
      } catch (NoSuchFileException e) {
        break;
      }
      if (step.equals(file) ? !found.isRegularFile() : !found.isDirectory()) {
        throw Failure.failed("the " + kindOf(found) + " " + step + " is in the way");
      }
    }
    return file;
  }

  public static String kindOf(BasicFileAttributes entry) {
    if (entry.isSymbolicLink()) {
      return "symbolic link";
    }
    if (entry.isDirectory()) {
      return "folder";
    }
    return entry.isRegularFile() ? "file" : "special file";
  }

  /** Deletes a file, and the folders that this empties. */
  public void delete(String name) throws IOException {
    Path file = root.resolve(name);
    Files.deleteIfExists(file);
    try {
      for (Path above = file.getParent();
          above != null && !above.equals(root);
          above = above.getParent()) {
        Files.deleteIfExists(above);
      }
    } catch (DirectoryNotEmptyException e) {
      // It holds something else, and so does every folder above.
    }
  }
}
