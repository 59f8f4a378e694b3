package dev.hapax.posix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The calls of the C library that Java lacks, or whose arguments it changes. */
public final class Libc {
  public static final int PATH_MAX = 4096;

  private static final boolean IS_MAC = System.getProperty("os.name").startsWith("Mac");
  static final int AT_FDCWD = IS_MAC ? -2 : -100;
  static final int AT_SYMLINK_NOFOLLOW = IS_MAC ? 0x20 : 0x100;
  private static final long UTIME_OMIT = IS_MAC ? -2 : (1 << 30) - 2;

  private static final NativeLibrary LIBRARY =
      new NativeLibrary(Linker.nativeLinker().defaultLookup());

  private Libc() {}

  /**
   * Does not follow a symbolic link. Java's own call stores 1970 for a fraction of a second before
   * that year, and no year after 2262.
   */
  public static void setModified(Path path, Instant time) throws IOException {
    setTimes(path, null, time, AT_SYMLINK_NOFOLLOW);
  }

  /** Java's own call drops the doubled and trailing slashes of a target. */
  public static void createLink(Path link, byte[] target) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      call(link, "symlink", NativeLibrary.newString(arena, target), string(arena, link));
    }
  }

  public static byte[] readLink(Path link) throws IOException {
    return readLink(AT_FDCWD, FileNames.bytesOf(link));
  }

  /** Renames a file, with the flags of Linux's {@code renameat2}. */
  public static void rename(Path from, Path to, int flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      call(to, "renameat2", AT_FDCWD, string(arena, from), AT_FDCWD, string(arena, to), flags);
    }
  }

  /** Detaches from the terminal's signals, and frees the working directory for unmounting. */
  public static void detach() throws IOException {
    Path root = Path.of("/");
    try (Arena arena = Arena.ofConfined()) {
      call(root, "setsid");
      call(root, "chdir", string(arena, root));
    }
  }

  static byte[] readLink(int folder, byte[] link) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment target = arena.allocate(PATH_MAX);
      long name = NativeLibrary.newString(arena, link);
      int length = call(link, "readlinkat", folder, name, target.address(), PATH_MAX);
      return target.asSlice(0, length).toArray(ValueLayout.JAVA_BYTE);
    }
  }

  /** A time that is null stays as it is. */
  static void setTimes(Path path, @Nullable Instant accessed, @Nullable Instant modified, int flags)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      call(path, "utimensat", AT_FDCWD, string(arena, path), times(accessed, modified), flags);
    }
  }

  static long times(@Nullable Instant accessed, @Nullable Instant modified) {
    Scratch scratch = Scratch.ofThisThread();
    scratch
        .result
        .clear()
        .putLong(accessed == null ? 0 : accessed.getEpochSecond())
        .putLong(accessed == null ? UTIME_OMIT : accessed.getNano())
        .putLong(modified == null ? 0 : modified.getEpochSecond())
        .putLong(modified == null ? UTIME_OMIT : modified.getNano());
    return scratch.resultAddress;
  }

  /** Calls a function that returns an {@code int}, and throws for the file if that is negative. */
  static int call(Object file, String function, long... arguments) throws ErrnoException {
    NativeLibrary.Result result = LIBRARY.call(function, arguments);
    if ((int) result.value() < 0) {
      throw failure(result, file);
    }
    return (int) result.value();
  }

  /** Works like {@link #call}, for a function that returns a size or an offset. */
  static long callForLong(Object file, String function, long... arguments) throws ErrnoException {
    NativeLibrary.Result result = LIBRARY.call(function, arguments);
    if (result.value() < 0) {
      throw failure(result, file);
    }
    return result.value();
  }

  /** Java's own call asks a name server, and fails where that does not know this machine. */
  public static String hostName() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment name = arena.allocate(PATH_MAX);
      var _ = LIBRARY.call("gethostname", name.address(), PATH_MAX - 1);
      return name.getString(0);
    }
  }

  /** Returns the effective user id. */
  public static int userId() {
    return (int) LIBRARY.call("geteuid").value();
  }

  private static ErrnoException failure(NativeLibrary.Result result, Object file) {
    return new ErrnoException(
        result.errno(), file instanceof byte[] name ? new String(name, UTF_8) : file);
  }

  static long string(Arena arena, Path path) {
    return NativeLibrary.newString(arena, FileNames.bytesOf(path));
  }

  static String describe(int errno) {
    return new String(NativeLibrary.stringAt(LIBRARY.call("strerror", errno).value()), UTF_8);
  }
}
