package dev.hapax.posix;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a file, folder or symbolic link that survives any rename, removal or swap. Java
 * cannot work on a descriptor, so the handle's path goes through Linux's {@code /proc}.
 */
public final class PathHandle implements Closeable {
  private static final int O_PATH_AND_CLOEXEC = Descriptor.O_PATH | Descriptor.O_CLOEXEC;
  private static final int AT_SYMLINK_FOLLOW = 0x400;

  private final int descriptor;
  private final Path path;

  private PathHandle(Path target, int flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      descriptor = Libc.call(target, "open", Libc.string(arena, target), flags);
    }
    path = Path.of("/proc/self/fd/" + descriptor);
  }

  /** If the path names a symbolic link, it is the link that is pinned. */
  public static PathHandle of(Path path) throws IOException {
    return new PathHandle(path, O_PATH_AND_CLOEXEC | Descriptor.O_NOFOLLOW);
  }

  /** Returns a copy, which must be closed separately. */
  public PathHandle copy() throws IOException {
    return new PathHandle(path, O_PATH_AND_CLOEXEC);
  }

  /** A call that follows this path ends at what is pinned, even if that is a symbolic link. */
  public Path path() {
    return path;
  }

  public FileStatus status() throws IOException {
    return FileStatus.of(path, 0);
  }

  public byte[] readLink() throws IOException {
    return Libc.readLink(descriptor, new byte[0]);
  }

  public void setMode(int mode) throws IOException {
    Files.setAttribute(path, "unix:mode", mode & 07777);
  }

  /** A time that is null stays as it is. */
  public void setTimes(@Nullable Instant accessed, @Nullable Instant modified) throws IOException {
    Libc.setTimes(path, accessed, modified, 0);
  }

  /** Makes a hard link to the file. */
  public void linkAs(Path name) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long from = Libc.string(arena, path);
      long to = Libc.string(arena, name);
      Libc.call(name, "linkat", Libc.AT_FDCWD, from, Libc.AT_FDCWD, to, AT_SYMLINK_FOLLOW);
    }
  }

  @Override
  public void close() throws IOException {
    Libc.call(path, "close", descriptor);
  }
}
