package dev.hapax.sdk.trust;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/**
 * Small files for their owner only. Each appears whole or not at all, and a failure is a refusal.
 */
public final class PrivateFiles {
  private PrivateFiles() {}

  public static Optional<ByteString> read(Path file) {
    try {
      return Optional.of(Bytes.wrap(Files.readAllBytes(file)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", file, e);
    }
  }

  public static void write(Path file, ByteString content) {
    place(file, content, true);
  }

  /**
   * Returns false, and changes nothing, if the file exists or another process wins the race to it.
   */
  static boolean writeNew(Path file, ByteString content) {
    return place(file, content, false);
  }

  static Refusal failure(String action, Path path, IOException cause) {
    return new Refusal(
        Reason.INVALID,
        "cannot " + action + " " + path + " (" + cause.getClass().getSimpleName() + ")",
        cause);
  }

  /** None on a file system that has no such permissions. */
  public static FileAttribute<?>[] permissions(Path path, String text) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text))
        }
        : new FileAttribute<?>[0];
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  /** Synced, since a key that a power cut loses takes acknowledged data with it. */
  private static boolean place(Path file, ByteString content, boolean replace) {
    Path parent = requireNonNull(file.toAbsolutePath().getParent());
    try {
      Files.createDirectories(parent, permissions(parent, "rwx------"));
      Path draft = Files.createTempFile(parent, ".", ".draft");
      try {
        Files.write(
            draft, content.toByteArray(), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        if (replace) {
          Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } else {
          Files.createLink(file, draft);
        }
      } catch (FileAlreadyExistsException e) {
        return false;
      } finally {
        Files.deleteIfExists(draft);
      }
      // The folders above may be new too.
      for (Path above = parent;
          isPosix(file) && above != null && Files.isWritable(above);
          above = above.getParent()) {
        try (FileChannel names = FileChannel.open(above)) {
          names.force(true);
        }
      }
      return true;
    } catch (IOException e) {
      throw failure("write", file, e);
    }
  }
}
