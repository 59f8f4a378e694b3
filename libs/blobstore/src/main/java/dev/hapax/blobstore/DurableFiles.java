package dev.hapax.blobstore;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** File operations that a power cut cannot undo or tear once they have returned. */
public final class DurableFiles {
  private static final Set<StandardOpenOption> NEW_FILE =
      Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);

  private DurableFiles() {}

  /** Writes an owner-only file through a draft beside it, replacing what was there. */
  public static void write(Path target, ByteString content) throws IOException {
    write(target.resolveSibling(target.getFileName() + ".draft"), target, List.of(content));
  }

  /** The draft must be on the target's file system. */
  static void write(Path draft, Path target, List<ByteString> parts) throws IOException {
    Files.deleteIfExists(draft);
    try {
      try (FileChannel file =
          FileChannel.open(
              draft,
              NEW_FILE,
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
        for (ByteString part : parts) {
          for (ByteBuffer bytes = part.asReadOnlyByteBuffer(); bytes.hasRemaining(); ) {
            file.write(bytes);
          }
        }
        file.force(true);
      }
      rename(draft, target);
    } catch (IOException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
  }

  public static void rename(Path source, Path target) throws IOException {
    Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    sync(parentOf(target));
  }

  /** Makes the folder and its missing parents, owner-only. */
  public static void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      if (!Files.isDirectory(parentOf(folder))
          && !parentOf(folder).equals(folder.toAbsolutePath())) {
        createFolder(parentOf(folder));
      }
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    // This runs for an existing folder too, since its maker may not have synced it yet.
    syncIfAllowed(parentOf(folder));
  }

  /** Makes a folder's own name durable, and those of all the folders above it. */
  public static void syncAncestors(Path folder) throws IOException {
    for (Path above = folder.toAbsolutePath().getParent();
        above != null;
        above = above.getParent()) {
      syncIfAllowed(above);
    }
  }

  /** A parent may be closed to us or read-only. Then we made nothing in it, and need no sync. */
  private static void syncIfAllowed(Path folder) throws IOException {
    try {
      sync(folder);
    } catch (IOException e) {
      if (!Files.exists(folder) || (Files.isReadable(folder) && Files.isWritable(folder))) {
        throw e;
      }
    }
  }

  /** Flushes a file, or a folder's list of names. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  private static Path parentOf(Path path) {
    Path absolute = path.toAbsolutePath();
    return Objects.requireNonNullElse(absolute.getParent(), absolute);
  }
}
