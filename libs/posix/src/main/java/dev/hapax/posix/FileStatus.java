package dev.hapax.posix;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/**
 * What Linux's {@code statx} says of a file. Java does not tell how many blocks a file takes.
 *
 * @param blocks the number of 512-byte blocks that the file takes
 * @param special a device file's major number times 2^32, plus its minor number
 */
public record FileStatus(
    Identity identity,
    int mode,
    int links,
    int uid,
    int gid,
    long size,
    long blocks,
    Instant accessed,
    Instant modified,
    Instant changed,
    long special) {

  private static final int STATX_BASIC_STATS = 0x7ff;
  private static final int S_IFMT = 0170000;
  public static final int S_IFREG = 0100000;
  public static final int S_IFDIR = 0040000;
  public static final int S_IFLNK = 0120000;

  /** A file's identity. It includes the type, since a removed file's inode may go to a folder. */
  public record Identity(long device, long inode, int type) {
    public boolean isFile() {
      return type == S_IFREG;
    }

    public boolean isFolder() {
      return type == S_IFDIR;
    }

    public boolean isLink() {
      return type == S_IFLNK;
    }
  }

  /** Does not follow a symbolic link. */
  public static FileStatus of(Path path) throws IOException {
    return of(path, Libc.AT_SYMLINK_NOFOLLOW);
  }

  /**
   * Returns the modification time, on any system. Java clamps it to the years 1678 to 2262, but
   * only Linux's file systems hold times beyond those.
   */
  public static Instant modifiedOf(Path path, LinkOption... options) throws IOException {
    FileTime modified = Files.getLastModifiedTime(path, options);
    long nanos = modified.to(TimeUnit.NANOSECONDS);
    return nanos == Long.MIN_VALUE || nanos == Long.MAX_VALUE
        ? of(path, options.length == 0 ? 0 : Libc.AT_SYMLINK_NOFOLLOW).modified()
        : modified.toInstant();
  }

  static FileStatus of(Path path, int flags) throws IOException {
    return of(Libc.AT_FDCWD, FileNames.bytesOf(path), flags);
  }

  static FileStatus of(int folder, byte[] name, int flags) throws IOException {
    Scratch scratch = Scratch.ofThisThread();
    Libc.call(
        name,
        "statx",
        folder,
        scratch.addressOf(name),
        flags,
        STATX_BASIC_STATS,
        scratch.resultAddress);
    ByteBuffer statx = scratch.result;
    int mode = Short.toUnsignedInt(statx.getShort(28));
    return new FileStatus(
        new Identity(statx.getLong(136), statx.getLong(32), typeOf(mode)),
        mode,
        /* links= */ statx.getInt(16),
        /* uid= */ statx.getInt(20),
        /* gid= */ statx.getInt(24),
        /* size= */ statx.getLong(40),
        /* blocks= */ statx.getLong(48),
        /* accessed= */ timeAt(statx, 64),
        /* modified= */ timeAt(statx, 112),
        /* changed= */ timeAt(statx, 96),
        /* special= */ Long.rotateLeft(statx.getLong(128), Integer.SIZE));
  }

  /** Returns the bits of a mode that give the file's type. */
  public static int typeOf(int mode) {
    return mode & S_IFMT;
  }

  public static boolean isFolder(int mode) {
    return typeOf(mode) == S_IFDIR;
  }

  public static boolean isLink(int mode) {
    return typeOf(mode) == S_IFLNK;
  }

  /** Converts a special device's number to the C library's {@code dev_t}. */
  public static long deviceNumberOf(long special) {
    long major = special >>> Integer.SIZE;
    long minor = special & 0xffffffffL;
    return (major & 0xfffff000L) << 32
        | (major & 0xfff) << 8
        | (minor & 0xffffff00L) << 12
        | (minor & 0xff);
  }

  public static boolean isFile(int mode) {
    return (mode & S_IFMT) == S_IFREG;
  }

  /** Clamps the time, because a tmpfs holds more than Java's billion years each way. */
  public static Instant timeOf(long seconds, long nanos) {
    return Instant.ofEpochSecond(
        Math.clamp(seconds, Instant.MIN.getEpochSecond(), Instant.MAX.getEpochSecond()), nanos);
  }

  /** Returns the status to show for a file whose content is stored in another form. */
  public FileStatus withContent(long size, long blocks, Instant modified) {
    return new FileStatus(
        identity, mode, links, uid, gid, size, blocks, accessed, modified, changed, special);
  }

  private static Instant timeAt(ByteBuffer statx, int offset) {
    return timeOf(statx.getLong(offset), statx.getInt(offset + 8));
  }
}
