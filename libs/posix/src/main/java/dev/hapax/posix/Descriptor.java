package dev.hapax.posix;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;

/**
 * An open file or folder on Linux. Calls that take a name look it up in this folder, so a path may
 * have any length, and nothing that is renamed meanwhile leads them elsewhere. They follow no
 * symbolic link unless they say so.
 */
public final class Descriptor implements Closeable {
  /** The base for paths that a user gives. It is never closed. */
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

  // Older C libraries have no functions for these system calls.
  private static final int SYS_GETDENTS64 = IS_ARM ? 61 : 217;
  private static final int SYS_MKNODAT = IS_ARM ? 33 : 259;

  /** By default, Linux ends a lease after 45 seconds. */
  private static final int LEASE_POLLS = 500;

  private static final Duration LEASE_POLL = Duration.ofMillis(100);

  private static final int AT_REMOVEDIR = 0x200;
  private static final int AT_NO_AUTOMOUNT = 0x800;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;

  private static final int LENGTH_IN_DIRENT = 16;
  private static final int NAME_IN_DIRENT = 19;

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

  /** Opens a file for reading. It does not block if a pipe has taken the file's place. */
  public Descriptor openFile(byte[] child, boolean follows) throws IOException {
    for (int poll = 0; ; poll++) {
      try {
        return openWithoutAccessTime(child, O_NOCTTY_AND_NONBLOCK | (follows ? 0 : O_NOFOLLOW));
      } catch (ErrnoException e) {
        // EAGAIN means that a file server has a lease, and has now been told to give it up.
        if (e.errno() != ErrnoException.EAGAIN || poll == LEASE_POLLS) {
          throw e;
        }
        LockSupport.parkNanos(LEASE_POLL.toNanos());
      }
    }
  }

  /** Opens any kind of file with O_PATH, which needs no permission and allows no read or write. */
  public Descriptor openPath(byte[] child) throws IOException {
    return open(child, O_PATH | O_NOFOLLOW);
  }

  /** Creates an owner-only file for writing. It fails if the name is taken. */
  public Descriptor createFile(byte[] child) throws IOException {
    return open(child, O_NEW_FOR_WRITING);
  }

  public FileStatus status() throws IOException {
    return FileStatus.of(number, new byte[0], AT_EMPTY_PATH);
  }

  public FileStatus statusOf(byte[] child, boolean follows) throws IOException {
    return FileStatus.of(number, child, AT_NO_AUTOMOUNT | (follows ? 0 : Libc.AT_SYMLINK_NOFOLLOW));
  }

  /** Returns the magic number of this file's file system. */
  public long fileSystemType() throws IOException {
    Scratch scratch = Scratch.ofThisThread();
    Libc.call(name, "fstatfs", number, scratch.resultAddress);
    return scratch.result.getLong(0);
  }

  /** Returns the names in byte order, without "." and "..". It works once for a descriptor. */
  public List<byte[]> names() throws IOException {
    List<byte[]> names = new ArrayList<>();
    Scratch.Buffer buffer = Scratch.ofThisThread().data();
    for (int filled;
        (filled =
                Libc.call(
                    name, "syscall", SYS_GETDENTS64, number, buffer.address(), Scratch.DATA_BYTES))
            > 0; ) {
      byte[] entries = new byte[filled];
      buffer.bytes().get(0, entries, 0, filled);
      for (int at = 0; at < filled; at += buffer.bytes().getShort(at + LENGTH_IN_DIRENT)) {
        int end = at + NAME_IN_DIRENT;
        while (entries[end] != 0) {
          end++;
        }
        byte[] child = Arrays.copyOfRange(entries, at + NAME_IN_DIRENT, end);
        if (FileNames.isName(child)) {
          names.add(child);
        }
      }
    }
    names.sort(Arrays::compareUnsigned);
    return names;
  }

  /** Returns the target of a symbolic link that was opened with {@link #openPath}. */
  public byte[] linkTarget() throws IOException {
    return Libc.readLink(number, new byte[0]);
  }

  /** Returns fewer bytes than were asked for only at the end of the file. */
  public int read(byte[] into, int offset, int length, long position) throws IOException {
    Scratch.Buffer buffer = Scratch.ofThisThread().data();
    int done = 0;
    for (int read = -1; read != 0 && done < length; done += read) {
      read =
          Libc.call(
              name,
              "pread",
              number,
              buffer.address(),
              Math.min(length - done, Scratch.DATA_BYTES),
              position + done);
      buffer.bytes().get(0, into, offset + done, read);
    }
    return done;
  }

  public void write(byte[] bytes, long position) throws IOException {
    Scratch.Buffer buffer = Scratch.ofThisThread().data();
    for (int done = 0; done < bytes.length; ) {
      int length = Math.min(bytes.length - done, Scratch.DATA_BYTES);
      buffer.bytes().put(0, bytes, done, length);
      done += Libc.call(name, "pwrite", number, buffer.address(), length, position + done);
    }
  }

  public void setSize(long size) throws IOException {
    Libc.call(name, "ftruncate", number, size);
  }

  /** Returns where the hole at this position ends, or empty if it runs to the end of the file. */
  public OptionalLong nextData(long position) throws IOException {
    return seek(position, SEEK_DATA);
  }

  /** Returns where the next hole or the file's end is, or empty if the position is past the end. */
  public OptionalLong nextHole(long position) throws IOException {
    return seek(position, SEEK_HOLE);
  }

  public void makeFolder(byte[] child) throws IOException {
    callOn(child, "mkdirat", 0700, 0);
  }

  /** Makes a device, a pipe or a socket, as the mode says. */
  public void makeSpecial(byte[] child, int mode, long special) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Libc.call(
          child,
          "syscall",
          SYS_MKNODAT,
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

  /** Links a file of the other folder into this folder. */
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

  /** Removes an empty folder. */
  public void removeFolder(byte[] child) throws IOException {
    callOn(child, "unlinkat", AT_REMOVEDIR, 0);
  }

  public void setOwner(int uid, int gid) throws IOException {
    callOnSelf("fchown", uid, gid, 0, 0);
  }

  public void setMode(int mode) throws IOException {
    callOnSelf("fchmod", mode & 07777, 0, 0, 0);
  }

  public void setModified(Instant time) throws IOException {
    long times = Libc.times(null, time);
    if (isPathOnly()) {
      Libc.call(name, "utimensat", Libc.AT_FDCWD, path(), times, 0);
    } else {
      Libc.call(name, "futimens", number, times);
    }
  }

  @Override
  public void close() throws IOException {
    Libc.call(name, "close", number);
  }

  /** Calls a function such as fchmod, or for an O_PATH descriptor its twin without the "f". */
  int callOnSelf(String function, long a, long b, long c, long d) throws IOException {
    return isPathOnly()
        ? Libc.call(name, function.substring(1), path(), a, b, c, d)
        : Libc.call(name, function, number, a, b, c, d);
  }

  private boolean isPathOnly() {
    return (flags & O_PATH) != 0;
  }

  /** Most calls refuse an O_PATH descriptor, but follow this path to the same file. */
  private long path() {
    return Scratch.ofThisThread().addressOf(("/proc/self/fd/" + number).getBytes(US_ASCII));
  }

  private OptionalLong seek(long position, int whence) throws IOException {
    try {
      return OptionalLong.of(Libc.callForLong(name, "lseek", number, position, whence));
    } catch (ErrnoException e) {
      e.rethrowUnless(ErrnoException.ENXIO);
      return OptionalLong.empty();
    }
  }

  /** Falls back on a plain open, because only a file's owner and root may use O_NOATIME. */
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
    return Libc.call(child, function, number, Scratch.ofThisThread().addressOf(child), a, b);
  }
}
