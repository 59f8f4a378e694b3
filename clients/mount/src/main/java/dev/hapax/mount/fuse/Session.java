package dev.hapax.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.posix.FileNames;
import dev.hapax.posix.NativeLibrary;
import dev.hapax.protocol.Refusal;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A {@code struct fuse_session}: a mount point, and the threads that serve it. */
final class Session {
  private static final String SOURCE = "hapax-" + ProcessHandle.current().pid();

  private final Libfuse libfuse;
  private final long address;

  /** Returns once the file system is mounted. */
  Session(Libfuse libfuse, MemorySegment callbacks, Path mountPoint, String options)
      throws IOException {
    this.libfuse = libfuse;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment words =
          arena.allocateFrom(
              JAVA_LONG,
              NativeLibrary.newString(arena, "hapax".getBytes(UTF_8)),
              NativeLibrary.newString(
                  arena, ("-o" + options + ",subtype=hapax,fsname=" + SOURCE).getBytes(UTF_8)),
              0);
      // This is a struct fuse_args: argc, argv, and a flag that libfuse need not free them.
      MemorySegment arguments = arena.allocateFrom(JAVA_LONG, 2, words.address(), 0);
      address =
          libfuse.call(
              "fuse_session_new", arguments.address(), callbacks.address(), callbacks.byteSize());
      long path = NativeLibrary.newString(arena, FileNames.bytesOf(mountPoint.toRealPath()));
      if (address == 0 || (int) libfuse.call("fuse_session_mount", address, path) != 0) {
        throw new IOException(
            "cannot mount on "
                + mountPoint
                + "; fusermount3 must be installed, and this user must own that folder");
      }
    }
    // The plain name of this function has other parameters in each version of the library.
    Thread.ofPlatform().daemon().start(() -> libfuse.call("fuse_session_loop_mt_31", address));
  }

  /**
   * Refuses if a mount cannot work. The message suggests the other command, which needs no mount.
   */
  static void requirePossible(Path mountPoint, String otherCommand) throws IOException {
    Refusal.require(
        Files.exists(Path.of("/dev/fuse")),
        "a mount needs Linux with /dev/fuse; " + otherCommand + " does not");
    var _ = Libfuse.find();
    try (Stream<Path> entries = Files.list(mountPoint)) {
      Refusal.require(entries.findAny().isEmpty(), mountPoint + " is not empty");
    }
  }

  boolean isMounted() {
    try {
      return Files.readString(Path.of("/proc/self/mounts"), ISO_8859_1)
          .lines()
          .anyMatch(it -> it.startsWith(SOURCE + " "));
    } catch (IOException e) {
      return true;
    }
  }

  /**
   * Makes the kernel drop a name from its cache. A thread that serves a request must not call this.
   */
  void invalidate(long folder, byte[] name) {
    try (Arena arena = Arena.ofConfined()) {
      long text = NativeLibrary.newString(arena, name);
      libfuse.call("fuse_lowlevel_notify_inval_entry", address, folder, text, name.length);
    }
  }

  /** No request is answered after this. The session is not freed, as a thread may still use it. */
  void unmount() {
    libfuse.call("fuse_session_exit", address);
    libfuse.call("fuse_session_unmount", address);
  }
}
