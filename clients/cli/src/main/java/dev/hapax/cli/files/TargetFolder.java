package dev.hapax.cli.files;

import dev.hapax.cli.files.FileStamp.Kind;
import dev.hapax.cli.output.Failure;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A folder that takes files named by a server. No key, and no symbolic link, leads out of it. */
public record TargetFolder(Path root) {

  /** Returns the path for a key, without looking at the disk. */
  public Path pathOf(String key) {
    return KeyPaths.namesOf(key).stream().reduce(root, Path::resolve);
  }

  /**
   * Returns the path for a key. Refuses if anything but folders leads to it, or if what is there
   * cannot be replaced. A file and a symbolic link can replace each other, since a rename follows
   * neither.
   */
  public Path resolve(String key) throws IOException {
    return walk(key, /* createsFolders= */ false);
  }

  /**
   * Resolves the key, and makes the folders on the way. Each is checked after it exists, and no
   * link can be renamed over a folder, so a link that another thread downloads cannot get into the
   * path.
   */
  public Path prepare(String key) throws IOException {
    return walk(key, /* createsFolders= */ true);
  }

  /** Returns whether the key names a folder, with only folders on the way to it. */
  public boolean hasFolder(String key) {
    Path step = root;
    for (Path name : KeyPaths.namesOf(key)) {
      step = step.resolve(name);
      if (!Files.isDirectory(step, LinkOption.NOFOLLOW_LINKS)) {
        return false;
      }
    }
    return true;
  }

  private Path walk(String key, boolean createsFolders) throws IOException {
    List<Path> names = KeyPaths.namesOf(key);
    Path step = root;
    for (int i = 0; i < names.size(); i++) {
      step = step.resolve(names.get(i));
      boolean isFolder = i < names.size() - 1 || KeyPaths.isFolder(key);
      Optional<FileStamp> found = FileStamp.find(step);
      if (found.isEmpty() && isFolder && createsFolders) {
        found = Optional.of(createFolder(step));
      }
      if (found.isEmpty()) {
        return pathOf(key);
      }
      Kind kind = found.get().kind();
      if (isFolder ? kind != Kind.FOLDER : kind != Kind.FILE && kind != Kind.LINK) {
        throw Failure.failed("the " + kind + " " + step + " is in the way");
      }
    }
    return step;
  }

  private static FileStamp createFolder(Path folder) throws IOException {
    try {
      Files.createDirectory(folder);
    } catch (FileAlreadyExistsException e) {
      // Another thread was faster, and the caller checks what it made.
    }
    return FileStamp.of(folder);
  }
}
