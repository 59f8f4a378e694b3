package dev.hapax.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * One request of the kernel, with libfuse's functions to answer it. It takes one answer. A method
 * returns false if its answer did not arrive, because the calling program was interrupted.
 */
final class Request implements AutoCloseable {
  private static final double CACHED_SECONDS = 1;

  private static final int ATTR_IN_ENTRY = 16;

  /** This arena holds the memory that the answer points to. */
  final Arena arena = Arena.ofConfined();

  private final Libfuse libfuse;
  private final long address;
  private boolean isAnswered;

  Request(Libfuse libfuse, long address) {
    this.libfuse = libfuse;
    this.address = address;
  }

  boolean isAnswered() {
    return isAnswered;
  }

  void done() {
    fail(0);
  }

  void fail(int errno) {
    reply("fuse_reply_err", errno, 0);
  }

  /** Finishes a request whose answer the kernel does not wait for. */
  void none() {
    reply("fuse_reply_none", 0, 0);
  }

  boolean entry(long node, FileStatus status) {
    return reply("fuse_reply_entry", entryOf(node, status), 0);
  }

  boolean created(long node, FileStatus status, FileInfo info) {
    return reply("fuse_reply_create", entryOf(node, status), info.address());
  }

  boolean opened(FileInfo info) {
    return reply("fuse_reply_open", info.address(), 0);
  }

  void attributes(FileStatus status) {
    isAnswered = true;
    libfuse.replyWithAttributes(address, statOf(status), CACHED_SECONDS);
  }

  void link(byte[] target) {
    reply("fuse_reply_readlink", NativeLibrary.newString(arena, target), 0);
  }

  void data(MemorySegment bytes, long length) {
    reply("fuse_reply_buf", bytes.address(), length);
  }

  /** Answers with an extended attribute or a list of names. A room of 0 asks for the size. */
  void attribute(byte[] value, long room) {
    if (room == 0) {
      reply("fuse_reply_xattr", value.length, 0);
    } else if (room < value.length) {
      fail(ErrnoException.ERANGE);
    } else {
      data(value);
    }
  }

  void data(byte[] bytes) {
    reply("fuse_reply_buf", NativeLibrary.newString(arena, bytes), bytes.length);
  }

  void written(long count) {
    reply("fuse_reply_write", count, 0);
  }

  void position(long position) {
    reply("fuse_reply_lseek", position, 0);
  }

  void statistics(MemorySegment statvfs) {
    reply("fuse_reply_statfs", statvfs.address(), 0);
  }

  /** Returns the bytes that the entry takes. If the buffer has fewer, it is not added. */
  long addEntry(MemorySegment buffer, byte[] name, FileStatus status, long nextOffset) {
    return libfuse.call(
        "fuse_add_direntry",
        address,
        buffer.address(),
        buffer.byteSize(),
        NativeLibrary.newString(arena, name),
        statOf(status),
        nextOffset);
  }

  @Override
  public void close() {
    arena.close();
  }

  private boolean reply(String function, long first, long second) {
    isAnswered = true;
    return (int) libfuse.call(function, address, first, second) == 0;
  }

  private long statOf(FileStatus status) {
    MemorySegment stat = arena.allocate(Stat.BYTES, Long.BYTES);
    new Stat(stat).fill(status);
    return stat.address();
  }

  /** Builds a {@code fuse_entry_param}: the node, a generation, a stat, and two cache timeouts. */
  private long entryOf(long node, FileStatus status) {
    int timeouts = ATTR_IN_ENTRY + Stat.BYTES;
    MemorySegment entry = arena.allocate(timeouts + 2L * Double.BYTES, Long.BYTES);
    entry.set(JAVA_LONG, 0, node);
    new Stat(entry.asSlice(ATTR_IN_ENTRY)).fill(status);
    entry.set(JAVA_DOUBLE, timeouts, CACHED_SECONDS);
    entry.set(JAVA_DOUBLE, timeouts + Double.BYTES, CACHED_SECONDS);
    return entry.address();
  }
}
