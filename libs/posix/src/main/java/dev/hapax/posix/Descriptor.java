package dev.hapax.posix;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/**
 * An open file or folder on Linux. Calls that take a name look it up in this folder, so a path may
 * have any length, and nothing that is renamed meanwhile leads them elsewhere. They follow no
 * symbolic link unless they say so.
 */
public final class Descriptor implements Closeable {
  /** For paths as a user gives them. It is never closed. */
  public static final Descriptor WORKING_FOLDER =
      new Descriptor(Libc.AT_FDCWD, new byte[] {'.'}, 0);

  private static final boolean IS_ARM = System.getProperty("os.arch").equals("aarch64");
  static final int O_CLOEXEC = 02000000;
  static final int O_PATH = 010000000;
  static final int O_NOFOLLOW = IS_ARM ? 0100000 : 0400000;
  private static final int O_DIRECTORY = IS_ARM ? 040000 : 0200000;
  private static final int O_NEW_FOR_WRITING = 01 | 0100 | 0200;
  private static final int O_NOCTTY_AND_NONBLOCK = 0400 | 04000;
  private static final int O_NOATIME = 01000000;

  private static final int AT_REMOVEDIR = 0x200;
  private static final int AT_NO_AUTOMOUNT = 0x800;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;

  private static final int LISTING_BYTES = 32 * 1024;
  private static final int LENGTH_IN_DIRENT = 16;
  private static final int NAME_IN_DIRENT = 19;
  private static final int STATFS_BYTES = 120;

  private final int number;
  private final byte[] name;
  private final int flags;

  private Descriptor(int number, byte[] name, int flags) {
    this.number = number;
    this.name = name;
    this.flags = flags;
  }

  public Descriptor openFolder(byte[] child, boolean follows) throws IOException {
    return openWithoutAccessTime(child, O_DIRECTORY | (follows ? 0 : O_NOFOLLOW));
  }

  /** For reading. It does not wait if a pipe has taken the file's place. */
  public Descriptor openFile(byte[] child, boolean follows) throws IOException {
    return openWithoutAccessTime(child, O_NOCTTY_AND_NONBLOCK | (follows ? 0 : O_NOFOLLOW));
  }

  /** Takes anything, and needs no permission on it. The result cannot be read or written. */
  public Descriptor pin(byte[] child) throws IOException {
    return open(child, O_PATH | O_NOFOLLOW);
  }

  /** For writing, by its owner only. It fails if the name is taken. */
  public Descriptor createFile(byte[] child) throws IOException {
    return open(child, O_NEW_FOR_WRITING);
  }

  public FileStatus status() throws IOException {
    return FileStatus.of(number, new byte[0], AT_EMPTY_PATH);
  }

  public FileStatus statusOf(byte[] child, boolean follows) throws IOException {
    return FileStatus.of(number, child, AT_NO_AUTOMOUNT | (follows ? 0 : Libc.AT_SYMLINK_NOFOLLOW));
  }

  /** The magic number of the file system that it lies on. */
  public long fileSystemType() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment statfs = arena.allocate(STATFS_BYTES, Long.BYTES);
      Libc.call(name, "fstatfs", number, statfs.address());
      return statfs.get(JAVA_LONG, 0);
    }
  }

  /** In byte order, without the two dot names. It lists a folder once. */
  public List<byte[]> names() throws IOException {
    List<byte[]> names = new ArrayList<>();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(LISTING_BYTES, Long.BYTES);
      long filled;
      while ((filled =
              Libc.callForLong(name, "getdents64", number, buffer.address(), LISTING_BYTES))
          > 0) {
        for (long at = 0; at < filled; at += buffer.get(JAVA_SHORT, at + LENGTH_IN_DIRENT)) {
          byte[] child = NativeLibrary.stringAt(buffer.address() + at + NAME_IN_DIRENT);
          if (FileNames.isName(child)) {
            names.add(child);
          }
        }
      }
    }
    names.sort(Arrays::compareUnsigned);
    return names;
  }

  /** Of a symbolic link that has been {@linkplain #pin pinned}. */
  public byte[] linkTarget() throws IOException {
    return Libc.readLink(number, new byte[0]);
  }

  /** The buffer is native memory. Returns 0 at the end. */
  public int read(MemorySegment buffer, long position) throws IOException {
    return (int)
        Libc.callForLong(name, "pread", number, buffer.address(), buffer.byteSize(), position);
  }

  /** The bytes are in native memory. */
  public void write(MemorySegment bytes, long position) throws IOException {
    for (long done = 0; done < bytes.byteSize(); ) {
      done +=
          Libc.callForLong(
              name,
              "pwrite",
              number,
              bytes.address() + done,
              bytes.byteSize() - done,
              position + done);
    }
  }

  public void setSize(long size) throws IOException {
    Libc.call(name, "ftruncate", number, size);
  }

  /** Where the hole at this position ends. Empty if it goes on to the end of the file. */
  public OptionalLong nextData(long position) throws IOException {
    return seek(position, SEEK_DATA);
  }

  /** The end of the file counts as a hole. Empty if the position lies past that. */
  public OptionalLong nextHole(long position) throws IOException {
    return seek(position, SEEK_HOLE);
  }

  public void makeFolder(byte[] child) throws IOException {
    callOn(child, "mkdirat", 0700, 0);
  }

  /** A device, a pipe or a socket, as the mode says. */
  public void makeSpecial(byte[] child, int mode, long special) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      // The C library has had a function of this name only since 2021.
      long mknodat = IS_ARM ? 33 : 259;
      Libc.call(
          child,
          "syscall",
          mknodat,
          number,
          NativeLibrary.newString(arena, child),
          mode,
          FileStatus.deviceNumberOf(special));
    }
  }

  public void makeSymbolicLink(byte[] child, byte[] target) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Libc.call(
          child,
          "symlinkat",
          NativeLibrary.newString(arena, target),
          number,
          NativeLibrary.newString(arena, child));
    }
  }

  /** Gives a file of the other folder one more name, in this one. */
  public void makeHardLink(byte[] child, Descriptor other, byte[] existing) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Libc.call(
          child,
          "linkat",
          other.number,
          NativeLibrary.newString(arena, existing),
          number,
          NativeLibrary.newString(arena, child),
          0);
    }
  }

  public void rename(byte[] from, byte[] to) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      callOn(from, "renameat", number, NativeLibrary.newString(arena, to));
    }
  }

  public void remove(byte[] child) throws IOException {
    callOn(child, "unlinkat", 0, 0);
  }

  /** It must be empty. */
  public void removeFolder(byte[] child) throws IOException {
    callOn(child, "unlinkat", AT_REMOVEDIR, 0);
  }

  public void setOwner(int uid, int gid) throws IOException {
    callOnSelf("chown", uid, gid, 0, 0);
  }

  public void setMode(int mode) throws IOException {
    callOnSelf("chmod", mode & 07777, 0, 0, 0);
  }

  public void setModified(Instant time) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long times = Libc.times(arena, null, time);
      if (isPinned()) {
        Libc.call(name, "utimensat", Libc.AT_FDCWD, pathIn(arena), times, 0);
      } else {
        Libc.call(name, "futimens", number, times);
      }
    }
  }

  @Override
  public void close() throws IOException {
    Libc.call(name, "close", number);
  }

  /** For a function that takes a path, and has a twin with an "f" that takes a descriptor. */
  int callOnSelf(String function, long a, long b, long c, long d) throws IOException {
    if (!isPinned()) {
      return Libc.call(name, "f" + function, number, a, b, c, d);
    }
    try (Arena arena = Arena.ofConfined()) {
      return Libc.call(name, function, pathIn(arena), a, b, c, d);
    }
  }

  private boolean isPinned() {
    return (flags & O_PATH) != 0;
  }

  /** Most calls refuse a pinned descriptor, but follow this path to the very same file. */
  private long pathIn(Arena arena) {
    return NativeLibrary.newString(arena, ("/proc/self/fd/" + number).getBytes(US_ASCII));
  }

  private OptionalLong seek(long position, int whence) throws IOException {
    try {
      return OptionalLong.of(Libc.callForLong(name, "lseek", number, position, whence));
    } catch (ErrnoException e) {
      e.rethrowUnless(ErrnoException.ENXIO);
      return OptionalLong.empty();
    }
  }

  /** Only a file's owner and root may leave its access time as it is. */
  private Descriptor openWithoutAccessTime(byte[] child, int how) throws IOException {
    try {
      return open(child, how | O_NOATIME);
    } catch (ErrnoException e) {
      e.rethrowUnless(ErrnoException.EPERM);
      return open(child, how);
    }
  }

  private Descriptor open(byte[] child, int how) throws IOException {
    return new Descriptor(callOn(child, "openat", how | O_CLOEXEC, 0600), child, how);
  }

  private int callOn(byte[] child, String function, long a, long b) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return Libc.call(child, function, number, NativeLibrary.newString(arena, child), a, b);
    }
  }
}
