package dev.hapax.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hapax.cli.output.Failure;
import dev.hapax.posix.Libc;
import dev.hapax.posix.SparseFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Turns objects into files and symbolic links. */
public final class Downloads {
  private static final int BUFFER_BYTES = 256 << 10;

  private Downloads() {}

  /** Replaces the file. {@code time} applies if the object has no recorded time. */
  public static void replace(Path file, InputStream source, FileMetadata metadata, Instant time)
      throws IOException {
    Optional<Instant> modified = Optional.of(metadata.modified().orElse(time));
    if (metadata.isLink()) {
      replaceWithLink(file, targetIn(source), modified);
    } else {
      replaceWithFile(file, source, metadata.fileMode(modeOf(file)), modified);
    }
  }

  /** Writes to a path that the user typed. Returns false if that is a device or a FIFO. */
  public static boolean writeNamed(Path file, InputStream source, FileMetadata metadata)
      throws IOException {
    if (Files.isSymbolicLink(file) && !isLinkToDevice(file)) {
      throw Failure.failed(
          file + " is a symbolic link; name the file itself, or - for standard output");
    }
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      try (OutputStream device = Files.newOutputStream(file, StandardOpenOption.WRITE)) {
        byte[] buffer = new byte[BUFFER_BYTES];
        for (int length = source.read(buffer); length >= 0; length = source.read(buffer)) {
          device.write(buffer, 0, length);
        }
      }
      return false;
    }
    if (metadata.isLink()) {
      replaceWithLink(file, requireInside(targetIn(source)), metadata.modified());
      return true;
    }
    Optional<Integer> present = modeOf(file);
    Optional<Integer> mode = metadata.fileMode(present).map(it -> keepPrivate(it, present));
    replaceWithFile(file, source, mode, metadata.modified());
    if (metadata.hasSetuidOrSetgid()) {
      throw Failure.failed("wrote " + file + ", but skipped its setuid or setgid bit");
    }
    return true;
  }

  private static void replaceWithFile(
      Path file, InputStream source, Optional<Integer> mode, Optional<Instant> modified)
      throws IOException {
    // The new file starts private, as whoever opens it can go on reading after a chmod.
    var first = PosixFilePermissions.fromString(mode.isPresent() ? "rw-------" : "rw-rw-rw-");
    try (var replacement = new AtomicFile(file, PosixFilePermissions.asFileAttribute(first))) {
      byte[] buffer = new byte[BUFFER_BYTES];
      long size = 0;
      for (int length; (length = source.readNBytes(buffer, 0, buffer.length)) > 0; size += length) {
        SparseFiles.write(replacement.channel(), size, buffer, length);
      }
      SparseFiles.extend(replacement.channel(), size);
      if (mode.isPresent()) {
        Files.setAttribute(
            replacement.path(),
            "unix:mode",
            takesGroupOf(file, replacement.path()) ? mode.get() : mode.get() & ~070);
      }
      if (modified.isPresent()) {
        Libc.setModified(replacement.path(), modified.get());
      }
      replacement.commit();
    }
  }

  /**
   * Copies the old file's group. Returns false if it cannot, so that no other group gains rights.
   */
  private static boolean takesGroupOf(Path file, Path replacement) throws IOException {
    if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      return true;
    }
    Object group = Files.getAttribute(file, "unix:gid");
    try {
      if (!group.equals(Files.getAttribute(replacement, "unix:gid"))) {
        Files.setAttribute(replacement, "unix:gid", group);
      }
      return true;
    } catch (FileSystemException notAMember) {
      return false;
    }
  }

  private static void replaceWithLink(Path file, byte[] target, Optional<Instant> modified)
      throws IOException {
    try (var temporary = new TemporaryPath(file)) {
      Path link =
          temporary.create(path -> {
            Libc.createLink(path, target);
            return path;
          });
      if (modified.isPresent()) {
        Libc.setModified(link, modified.get());
      }
      AtomicFile.rename(link, file);
    }
  }

  private static byte[] targetIn(InputStream source) throws IOException {
    byte[] target = source.readNBytes(Libc.PATH_MAX);
    if (target.length == 0
        || target.length == Libc.PATH_MAX
        || new String(target, UTF_8).contains("\0")) {
      throw Failure.failed("it is a symbolic link whose target is empty, too long or has a NUL");
    }
    return target;
  }

  /** Refuses a link that leaves its folder, because a script's next get could write through it. */
  private static byte[] requireInside(byte[] target) {
    String text = new String(target, UTF_8);
    if (text.startsWith("/") || List.of(text.split("/", -1)).contains("..")) {
      throw Failure.failed(
          "it is a symbolic link to " + text + ", outside its folder; hapax sync restores it");
    }
    return target;
  }

  /** Accepts only system links such as /dev/stdout. Any other link may have come from a bucket. */
  private static boolean isLinkToDevice(Path link) throws IOException {
    Path folder = requireNonNull(link.toAbsolutePath().getParent()).toRealPath();
    return (folder.startsWith("/dev") || folder.startsWith("/proc"))
        && !folder.startsWith("/dev/shm")
        && Files.exists(link)
        && !Files.isRegularFile(link);
  }

  /** Gives the group, or others, no rights if they could not read the file that is replaced. */
  private static int keepPrivate(int mode, Optional<Integer> present) {
    int before = present.orElse(0444);
    return mode & ~((before & 040) == 0 ? 070 : 0) & ~((before & 04) == 0 ? 07 : 0);
  }

  private static Optional<Integer> modeOf(Path file) throws IOException {
    return FileStamp.find(file).filter(it -> it.kind() == FileStamp.Kind.FILE).map(FileStamp::mode);
  }
}
