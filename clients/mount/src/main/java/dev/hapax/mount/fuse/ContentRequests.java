package dev.hapax.mount.fuse;

import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.fuse.Nodes.Node;
import dev.hapax.posix.ErrnoException;
import dev.hapax.posix.PathHandle;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** The requests about the bytes of files. */
record ContentRequests(Nodes nodes, OpenFiles files, Consumer<String> failures) {
  private static final int SEEK_DATA = 3;

  void open(Request request, Node node, FileInfo info) throws IOException {
    // An open file's cached pages are current, and dropping them could hide a write in flight.
    if (files.find(node.identity).isPresent()) {
      info.keepCache();
    }
    try (PathHandle pinned = nodes.pin(node)) {
      if (info.truncates()) {
        resize(node, pinned, 0);
      }
      info.setHandle(open(node, pinned, info.writes()));
    }
    // The kernel never releases a handle that it has not got.
    if (!request.opened(info)) {
      close(node, info.handle());
    }
  }

  long open(Node node, PathHandle pinned, boolean writable) throws IOException {
    nodes.hold(node, pinned);
    try {
      return files.open(node.identity, pinned, writable);
    } catch (IOException | RuntimeException e) {
      nodes.release(node);
      throw e;
    }
  }

  void close(Node node, long handle) throws IOException {
    try {
      files.release(handle);
    } finally {
      nodes.release(node);
    }
  }

  void read(Request request, FileInfo info, long position, long count) throws IOException {
    MemorySegment bytes = request.arena.allocate(count);
    ByteBuffer into = bytes.asByteBuffer();
    files.get(info.handle()).file.read(position, into);
    request.data(bytes, into.position());
  }

  void write(Request request, FileInfo info, long position, MemorySegment bytes)
      throws IOException {
    files.write(info.handle(), position, info.appends(), bytes.asByteBuffer());
    request.written(bytes.byteSize());
  }

  /** The kernel asks only for SEEK_DATA and SEEK_HOLE. */
  void seek(Request request, FileInfo info, long position, int whence) throws IOException {
    OpenFiles.OpenFile open = files.get(info.handle());
    OptionalLong found;
    if (open.writableHandles.isEmpty()) {
      found = open.file.seek(position, whence == SEEK_DATA);
    } else {
      // What looks like a hole may have been written through a mapping, so all counts as data.
      long size = open.file.size();
      found =
          position < 0 || position >= size
              ? OptionalLong.empty()
              : OptionalLong.of(whence == SEEK_DATA ? position : size);
    }
    if (found.isPresent()) {
      request.position(found.getAsLong());
    } else {
      request.fail(ErrnoException.ENXIO);
    }
  }

  void resize(Node node, PathHandle pinned, long size) throws IOException {
    long handle = files.open(node.identity, pinned, true);
    try {
      files.get(handle).written.set(null);
      EncryptedFile file = files.get(handle).file;
      if (file.size() == size) {
        pinned.setTimes(null, Instant.now());
      }
      file.truncate(size);
    } finally {
      files.release(handle);
    }
  }

  void flush(Request request, Node node, FileInfo info) throws IOException {
    flush(node, files.get(info.handle()));
    request.done();
  }

  void flushIfOpen(Node node) throws IOException {
    Optional<OpenFiles.OpenFile> open = files.find(node.identity);
    if (open.isPresent()) {
      flush(node, open.get());
    }
  }

  void sync(Request request, Node node, FileInfo info, boolean onlyData) throws IOException {
    OpenFiles.OpenFile open = files.get(info.handle());
    flush(node, open);
    if (onlyData) {
      open.backing.sync();
    } else {
      open.backing.syncAll();
    }
    request.done();
  }

  void makeDurable(PathHandle pinned) throws IOException {
    Optional<OpenFiles.OpenFile> open = files.find(pinned.status().identity());
    if (open.isPresent()) {
      open.get().file.commit();
    }
    try (var file = new BackingFile(pinned, false)) {
      file.sync();
    }
  }

  void release(Request request, Node node, FileInfo info) throws IOException {
    try {
      close(node, info.handle());
    } catch (IOException | RuntimeException e) {
      failures.accept(nodes.describe(node.id) + ": its last writes could not be stored");
      throw e;
    }
    request.done();
  }

  private void flush(Node node, OpenFiles.OpenFile open) throws IOException {
    Instant written = open.written.getAndSet(null);
    open.file.commit();
    if (written == null) {
      return;
    }
    try (PathHandle pinned = nodes.pin(node)) {
      // If the storage has dropped the file, nothing that was written is kept.
      if (nodes.withStableNames(() -> pinned.status().links() == 0 && !node.isRemoved())) {
        throw new ErrnoException(ErrnoException.ENOENT, pinned.path());
      }
      try {
        pinned.setTimes(null, written);
      } catch (ErrnoException notItsOwner) {
        // The file keeps the time of the commit.
      }
    }
  }
}
