package dev.hapax.cli.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.hapax.posix.FileStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What the file system says of a file, folder or symbolic link at one moment.
 *
 * @param mode the permissions, with the setuid, setgid and sticky bits
 * @param changed the ctime, which every edit moves and no program can put back
 */
public record FileStamp(
    Kind kind, int mode, long size, Instant modified, Instant changed, long inode) {
  public enum Kind {
    FILE("file"),
    FOLDER("folder"),
    LINK("symbolic link"),
    SPECIAL("special file");

    private final String words;

    Kind(String words) {
      this.words = words;
    }

    @Override
    public String toString() {
      return words;
    }
  }

  /** Does not follow a symbolic link. */
  public static FileStamp of(Path path) throws IOException {
    Map<String, Object> found =
        Files.readAttributes(path, "unix:mode,size,ctime,ino", NOFOLLOW_LINKS);
    int mode = (Integer) requireNonNull(found.get("mode"));
    Kind kind =
        switch (FileStatus.typeOf(mode)) {
          case FileStatus.S_IFREG -> Kind.FILE;
          case FileStatus.S_IFDIR -> Kind.FOLDER;
          case FileStatus.S_IFLNK -> Kind.LINK;
          default -> Kind.SPECIAL;
        };
    return new FileStamp(
        kind,
        mode & 07777,
        (Long) requireNonNull(found.get("size")),
        FileStatus.modifiedOf(path, NOFOLLOW_LINKS),
        ((FileTime) requireNonNull(found.get("ctime"))).toInstant(),
        (Long) requireNonNull(found.get("ino")));
  }

  static Optional<FileStamp> find(Path path) throws IOException {
    try {
      return Optional.of(of(path));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }
}
