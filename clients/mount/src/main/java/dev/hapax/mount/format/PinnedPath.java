package dev.hapax.mount.format;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file or folder that was reached through no symbolic link, and stays the same one whatever the
 * storage swaps meanwhile. Java has no openat, so its path goes through {@code /proc}.
 */
@SuppressWarnings("restricted")
public final class PinnedPath implements AutoCloseable {
  private static final int O_PATH_AND_CLOEXEC = 010000000 | 02000000;
  private static final Linker LINKER = Linker.nativeLinker();
  private static final MethodHandle OPEN =
      LINKER.downcallHandle(
          LINKER.defaultLookup().findOrThrow("open"),
          FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.ADDRESS, ValueLayout.JAVA_INT));
  private static final MethodHandle CLOSE =
      LINKER.downcallHandle(
          LINKER.defaultLookup().findOrThrow("close"),
          FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT));

  private final int descriptor;

  private PinnedPath(int descriptor) {
    this.descriptor = descriptor;
  }

  /** The path is absolute. Only its folder may be another pinned path. */
  public static PinnedPath of(Path path) throws IOException {
    Path folder = path.getParent();
    Path expected =
        folder != null && folder.startsWith("/proc/self/fd")
            ? Files.readSymbolicLink(folder).resolve(path.getFileName())
            : path;
    PinnedPath pinned;
    try (Arena arena = Arena.ofConfined()) {
      pinned =
          new PinnedPath(
              (int) OPEN.invokeExact(arena.allocateFrom(path.toString()), O_PATH_AND_CLOEXEC));
    } catch (Throwable e) {
      throw new LinkageError("open", e);
    }
    if (pinned.descriptor < 0) {
      // For the cause.
      var _ = path.toRealPath();
      throw new IOException("the backing folder has changed meanwhile");
    }
    try {
      if (!Files.readSymbolicLink(pinned.path()).equals(expected)) {
        throw new IOException("the way to it in the backing folder has become a symbolic link");
      }
      return pinned;
    } catch (IOException e) {
      pinned.close();
      throw e;
    }
  }

  public Path path() {
    return Path.of("/proc/self/fd/" + descriptor);
  }

  public int mode() throws IOException {
    return (Integer) Files.getAttribute(path(), "unix:mode");
  }

  public void setMode(int mode) throws IOException {
    Files.setAttribute(path(), "unix:mode", mode & 07777);
  }

  @Override
  public void close() {
    try {
      var _ = (int) CLOSE.invokeExact(descriptor);
    } catch (Throwable e) {
      throw new LinkageError("close", e);
    }
  }
}
