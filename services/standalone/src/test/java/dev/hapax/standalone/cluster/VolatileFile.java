package dev.hapax.standalone.cluster;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/** A file that remembers what it held at its last sync, and can go back to that. */
final class VolatileFile {
  private static final int PAGE_BYTES = 4096;

  private final RandomAccessFile file;
  private long syncedSize;

  /** The synced content of the pages that have changed, by their offsets. */
  private final Map<Long, ByteBuffer> syncedPages = new HashMap<>();

  VolatileFile(Path path) throws IOException {
    file = new RandomAccessFile(path.toFile(), "rw");
    syncedSize = file.length();
  }

  int read(ByteBuffer into, long offset) throws IOException {
    return Math.max(0, file.getChannel().read(into, offset));
  }

  synchronized int write(ByteBuffer bytes, long offset) throws IOException {
    remember(offset, offset + bytes.remaining());
    return file.getChannel().write(bytes, offset);
  }

  synchronized void resize(long size) throws IOException {
    remember(size, file.length());
    file.setLength(size);
  }

  synchronized void sync() throws IOException {
    syncedSize = file.length();
    syncedPages.clear();
  }

  /**
   * Drops what is not synced, and closes the file. Now and then the start of an append stays, as a
   * torn write. Returns how many appended bytes were lost.
   */
  synchronized long losePower(RandomGenerator random) throws IOException {
    try (file) {
      long appended = Math.max(0, file.length() - syncedSize);
      long kept = random.nextInt(4) == 0 ? random.nextLong(appended + 1) : 0;
      for (Map.Entry<Long, ByteBuffer> page : syncedPages.entrySet()) {
        file.getChannel().write(page.getValue(), page.getKey());
      }
      file.setLength(syncedSize + kept);
      return appended - kept;
    }
  }

  private void remember(long from, long to) throws IOException {
    long end = Math.min(to, syncedSize);
    for (long at = from - from % PAGE_BYTES; from < end && at < end; at += PAGE_BYTES) {
      if (!syncedPages.containsKey(at)) {
        ByteBuffer page = ByteBuffer.allocate((int) Math.min(PAGE_BYTES, syncedSize - at));
        read(page, at);
        syncedPages.put(at, page.flip());
      }
    }
  }
}
