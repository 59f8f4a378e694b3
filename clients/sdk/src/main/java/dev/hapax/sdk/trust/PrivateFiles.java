package dev.hapax.sdk.trust;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Small owner-only files. Each appears whole or not at all, and a failure is a refusal. */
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

  static <T> Optional<T> read(Path file, Format format, Parser<T> parser) {
    return read(file).map(bytes -> format.decode(bytes, parser));
  }

  /** Lists a folder in the order of names. A missing folder counts as empty. */
  static List<Path> list(Path folder) {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw failure("read", folder, e);
    }
  }

  /** Deletes a file, or a folder with all that it holds. */
  static void delete(Path path) {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      list(path).forEach(PrivateFiles::delete);
    }
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw failure("delete", path, e);
    }
  }

  /** Creates a new file without using a hard link, which a USB stick's file system may lack. */
  public static void create(Path file, String text) throws IOException {
    Files.createFile(file, permissions(file, "rw-------"));
    try {
      Files.writeString(file, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      syncFoldersAbove(file);
    } catch (IOException e) {
      Files.deleteIfExists(file);
      throw e;
    }
  }

  static void write(Path file, Format format, MessageLite message) {
    write(file, Bytes.wrap(format.encode(message)));
  }

  public static void write(Path file, ByteString content) {
    place(file, content, true);
  }

  /** Returns false, and changes nothing, if the file exists or another process creates it first. */
  static boolean writeNew(Path file, ByteString content) {
    return place(file, content, false);
  }

  /** Runs a read-modify-write under the profile's lock, since processes may share the profile. */
  static synchronized void locked(Path profile, Runnable change) {
    Path file = profile.resolve(".lock");
    try {
      Files.createDirectories(profile, permissions(profile, "rwx------"));
      try (FileChannel channel =
              FileChannel.open(
                  file,
                  Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
                  permissions(file, "rw-------"));
          FileLock _ = channel.lock()) {
        change.run();
      }
    } catch (IOException e) {
      throw failure("lock", file, e);
    }
  }

  static Refusal failure(String action, Path path, IOException cause) {
    return new Refusal(
        Reason.INVALID,
        "cannot " + action + " " + path + " (" + cause.getClass().getSimpleName() + ")",
        cause);
  }

  /** Returns no attributes on a file system without POSIX permissions. */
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

  /** Syncs the file, because a key that a power cut loses takes acknowledged data with it. */
  private static boolean place(Path file, ByteString content, boolean replace) {
    Path parent = requireNonNull(file.toAbsolutePath().getParent());
    try {
      Files.createDirectories(parent, permissions(parent, "rwx------"));
      Path temporary = Files.createTempFile(parent, ".", ".draft");
      try {
        Files.write(
            temporary, content.toByteArray(), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        if (replace) {
          Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
        } else {
          Files.createLink(file, temporary);
        }
      } catch (FileAlreadyExistsException e) {
        return false;
      } finally {
        Files.deleteIfExists(temporary);
      }
      syncFoldersAbove(file);
      return true;
    } catch (IOException e) {
      throw failure("write", file, e);
    }
  }

  /** Syncs all ancestors, because they may be new too. */
  private static void syncFoldersAbove(Path file) throws IOException {
    for (Path above = file.toAbsolutePath().getParent();
        isPosix(file) && above != null && Files.isWritable(above) && Files.isReadable(above);
        above = above.getParent()) {
      try (FileChannel names = FileChannel.open(above)) {
        names.force(true);
      }
    }
  }
}
