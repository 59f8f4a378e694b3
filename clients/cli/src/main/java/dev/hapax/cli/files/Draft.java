package dev.hapax.cli.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.hapax.cli.output.Text;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** A file on its way to replacing another. It appears whole or not at all, even on a signal. */
final class Draft implements AutoCloseable {
  private static final Set<Path> UNFINISHED = new HashSet<>();
  private static boolean exiting;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Draft::removeUnfinished));
  }

  private final Path target;
  private final Path path;
  private final FileChannel channel;

  Draft(Path target, FileAttribute<?>... attributes) throws IOException {
    this.target = target.toAbsolutePath();
    // Not named after the target, whose name may be as long as a name can be.
    path = this.target.resolveSibling(".hapax-" + UUID.randomUUID() + ".part");
    synchronized (UNFINISHED) {
      if (exiting) {
        throw new IOException("interrupted");
      }
      try {
        channel =
            FileChannel.open(
                path, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), attributes);
      } catch (NoSuchFileException e) {
        throw new NoSuchFileException(String.valueOf(path.getParent()));
      } catch (AccessDeniedException e) {
        throw new AccessDeniedException(String.valueOf(path.getParent()));
      }
      UNFINISHED.add(path);
    }
  }

  /** A private file stays private, while it is written and afterwards. */
  static Draft replacing(Path target) throws IOException {
    if (!Files.isRegularFile(target, NOFOLLOW_LINKS)) {
      return new Draft(target);
    }
    Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(target);
    var draft = new Draft(target, PosixFilePermissions.asFileAttribute(permissions));
    try {
      // The umask may have taken some away.
      if (!Files.getPosixFilePermissions(draft.path).equals(permissions)) {
        Files.setPosixFilePermissions(draft.path, permissions);
      }
    } catch (IOException e) {
      draft.close();
      throw e;
    }
    return draft;
  }

  OutputStream stream() {
    return Channels.newOutputStream(channel);
  }

  void setModified(Instant time) throws IOException {
    Files.setLastModifiedTime(path, FileTime.from(time));
  }

  void commit() throws IOException {
    channel.force(true);
    Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
    syncFolderOf(target);
  }

  /** Makes a new name last. A folder that may be written but not read cannot be opened for that. */
  static void syncFolderOf(Path file) throws IOException {
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    if (Files.isReadable(folder)) {
      try (FileChannel names = FileChannel.open(folder)) {
        names.force(true);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      synchronized (UNFINISHED) {
        Files.deleteIfExists(path);
        UNFINISHED.remove(path);
      }
    }
  }

  private static void removeUnfinished() {
    synchronized (UNFINISHED) {
      exiting = true;
      for (Path path : UNFINISHED) {
        try {
          Files.deleteIfExists(path);
        } catch (IOException e) {
          System.err.println("hapax: could not remove " + Text.printable(path.toString()));
        }
      }
    }
  }
}
