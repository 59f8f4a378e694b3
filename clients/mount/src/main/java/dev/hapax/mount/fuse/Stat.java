package dev.hapax.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hapax.posix.FileStatus;
import dev.hapax.posix.NativeLibrary;
import java.lang.foreign.MemorySegment;
import java.time.Instant;

/** A {@code struct stat}, as Linux lays it out on x86-64 and on AArch64. */
record Stat(MemorySegment memory) {
  private static final boolean IS_ARM = System.getProperty("os.arch").equals("aarch64");

  static final int BYTES = IS_ARM ? 128 : 144;

  private static final int INODE = 8;
  private static final int LINKS = IS_ARM ? 20 : 16;
  private static final int MODE = IS_ARM ? 16 : 24;
  private static final int UID = IS_ARM ? 24 : 28;
  private static final int GID = IS_ARM ? 28 : 32;
  private static final int SPECIAL = IS_ARM ? 32 : 40;
  private static final int SIZE = 48;
  private static final int BLOCKS = 64;
  private static final int ACCESSED = 72;
  private static final int MODIFIED = 88;
  private static final int CHANGED = 104;

  static Stat at(long address) {
    return new Stat(NativeLibrary.memoryAt(address, BYTES));
  }

  /** The memory must be zeros. */
  void fill(FileStatus status) {
    memory.set(JAVA_LONG, INODE, status.identity().inode());
    memory.set(JAVA_INT, LINKS, status.links());
    memory.set(JAVA_INT, MODE, status.mode());
    memory.set(JAVA_INT, UID, status.uid());
    memory.set(JAVA_INT, GID, status.gid());
    memory.set(JAVA_LONG, SPECIAL, FileStatus.deviceNumberOf(status.special()));
    memory.set(JAVA_LONG, SIZE, status.size());
    memory.set(JAVA_LONG, BLOCKS, status.blocks());
    setTime(ACCESSED, status.accessed());
    setTime(MODIFIED, status.modified());
    setTime(CHANGED, status.changed());
  }

  int mode() {
    return memory.get(JAVA_INT, MODE);
  }

  int uid() {
    return memory.get(JAVA_INT, UID);
  }

  int gid() {
    return memory.get(JAVA_INT, GID);
  }

  long size() {
    return memory.get(JAVA_LONG, SIZE);
  }

  Instant accessed() {
    return timeAt(ACCESSED);
  }

  Instant modified() {
    return timeAt(MODIFIED);
  }

  private Instant timeAt(int offset) {
    return FileStatus.timeOf(memory.get(JAVA_LONG, offset), memory.get(JAVA_LONG, offset + 8));
  }

  private void setTime(int offset, Instant time) {
    memory.set(JAVA_LONG, offset, time.getEpochSecond());
    memory.set(JAVA_LONG, offset + 8, time.getNano());
  }
}
