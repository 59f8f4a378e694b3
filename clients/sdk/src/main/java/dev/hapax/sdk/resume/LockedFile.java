package dev.hapax.sdk.resume;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.hapax.sdk.trust.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An owner-only file that one thread of one process has locked. A kill releases the lock. */
public record LockedFile(Path path, FileChannel channel) implements AutoCloseable {
  /** Closing any channel to a file drops the process's lock, so no file is opened twice. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  /** Creates the file if it is missing. Returns empty if the file is locked already. */
  public static Optional<LockedFile> tryOpen(Path folder, String name) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, PrivateFiles.permissions(folder, "rwx------"));
    }
    Path path = folder.toRealPath().resolve(name);
    if (!HELD.add(path)) {
      return Optional.empty();
    }
    FileChannel channel = null;
    boolean locked = false;
    try {
      channel =
          FileChannel.open(
              path, Set.of(CREATE, READ, WRITE), PrivateFiles.permissions(path, "rw-------"));
      // The last holder may have deleted the file since it was opened.
      locked = channel.tryLock() != null && Files.exists(path);
      return locked ? Optional.of(new LockedFile(path, channel)) : Optional.empty();
    } finally {
      if (!locked) {
        if (channel != null) {
          channel.close();
        }
        HELD.remove(path);
      }
    }
  }

  public void delete() throws IOException {
    Files.deleteIfExists(path);
  }

  @Override
  public void close() throws IOException {
    try {
      channel.close();
    } finally {
      HELD.remove(path);
    }
  }
}
