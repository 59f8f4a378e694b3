package dev.hapax.mount.fuse;

import dev.hapax.posix.FileStatus;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The position of readdir in an open folder. An offset is the number of entries before it. */
abstract class FolderCursor {
  private record Entry(byte[] name, FileStatus status) {}

  /** The last answer's entries stay here, since the kernel may have used only some of them. */
  private final List<Entry> buffered = new ArrayList<>();

  private long firstBuffered = Long.MAX_VALUE;

  /** Starts again at the beginning of the folder, and adds "." and "..". */
  abstract void rewind() throws IOException;

  /** Adds the next entry unless it is hidden. Returns false at the end of the folder. */
  abstract boolean advance() throws IOException;

  final void add(byte[] name, FileStatus status) {
    buffered.add(new Entry(name, status));
  }

  final synchronized void read(Request request, long offset, long maxBytes) throws IOException {
    if (offset == 0 || offset < firstBuffered) {
      buffered.clear();
      firstBuffered = Long.MAX_VALUE; // If the rewind fails, the next read tries it again.
      rewind();
      firstBuffered = 0;
    }
    for (; firstBuffered < offset && has(0); firstBuffered++) {
      buffered.removeFirst();
    }
    MemorySegment buffer = request.arena.allocate(maxBytes, Long.BYTES);
    long used = 0;
    for (int i = 0; has(i); i++) {
      Entry entry = buffered.get(i);
      long bytes =
          request.addEntry(buffer.asSlice(used), entry.name(), entry.status(), offset + i + 1);
      if (bytes > maxBytes - used) {
        break;
      }
      used += bytes;
    }
    request.data(buffer, used);
  }

  private boolean has(int index) throws IOException {
    while (buffered.size() <= index) {
      if (!advance()) {
        return false;
      }
    }
    return true;
  }
}
