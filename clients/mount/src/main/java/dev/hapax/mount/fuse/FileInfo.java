package dev.hapax.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hapax.posix.NativeLibrary;
import java.lang.foreign.MemorySegment;

/** A {@code struct fuse_file_info}: how a file was opened, and the handle that it was given. */
record FileInfo(long address) {
  private static final int OPTIONS = 4;
  private static final int KEEP_CACHE = 1 << 2;
  private static final int HANDLE = 16;
  private static final int ACCESS_MODE = 3;
  private static final int O_TRUNC = 01000;
  private static final int O_APPEND = 02000;

  boolean writes() {
    return has(ACCESS_MODE | O_TRUNC);
  }

  boolean truncates() {
    return has(O_TRUNC);
  }

  boolean appends() {
    return has(O_APPEND);
  }

  long handle() {
    return memory().get(JAVA_LONG, HANDLE);
  }

  void setHandle(long handle) {
    memory().set(JAVA_LONG, HANDLE, handle);
  }

  /** Without this flag, the kernel drops the file's cached pages when the file is opened. */
  void keepCache() {
    memory().set(JAVA_INT, OPTIONS, memory().get(JAVA_INT, OPTIONS) | KEEP_CACHE);
  }

  private boolean has(int flags) {
    return (memory().get(JAVA_INT, 0) & flags) != 0;
  }

  private MemorySegment memory() {
    return NativeLibrary.memoryAt(address, HANDLE + Long.BYTES);
  }
}
