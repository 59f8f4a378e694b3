package dev.hapax.mount.fuse;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.hapax.mount.folder.Names;
import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.Layout;
import dev.hapax.mount.format.UnreadableException;
import dev.hapax.mount.fuse.Nodes.Node;
import dev.hapax.posix.FileStatus;
import dev.hapax.posix.PathHandle;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.FileStore;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** The requests about attributes. Modes, owners and times are the backing folder's own. */
record AttributeRequests(
    Path root, Names names, FileKeys keys, Nodes nodes, OpenFiles files, ContentRequests contents) {
  private static final int SET_MODE = 1;
  private static final int SET_UID = 1 << 1;
  private static final int SET_GID = 1 << 2;
  private static final int SET_SIZE = 1 << 3;
  private static final int SET_ATIME = 1 << 4;
  private static final int SET_MTIME = 1 << 5;
  private static final int STAT_BLOCK = 512;
  private static final int STATVFS_FIELDS = 14;

  void get(Request request, Node node) throws IOException {
    try (PathHandle pinned = nodes.pin(node)) {
      request.attributes(shownFor(pinned));
    }
  }

  /** For a time that should be "now", the kernel has already put the current time into the stat. */
  void set(Request request, Node node, Stat wanted, int fields) throws IOException {
    try (PathHandle pinned = nodes.pin(node)) {
      if ((fields & SET_MODE) != 0) {
        pinned.setMode(wanted.mode());
      }
      if ((fields & SET_UID) != 0) {
        Files.setAttribute(pinned.path(), "unix:uid", wanted.uid());
      }
      if ((fields & SET_GID) != 0) {
        Files.setAttribute(pinned.path(), "unix:gid", wanted.gid());
      }
      if ((fields & SET_SIZE) != 0) {
        contents.resize(node, pinned, wanted.size());
      }
      if ((fields & (SET_ATIME | SET_MTIME)) != 0) {
        // Buffered writes are flushed first, or they would change the time again.
        contents.flushIfOpen(node);
        pinned.setTimes(
            (fields & SET_ATIME) != 0 ? wanted.accessed() : null,
            (fields & SET_MTIME) != 0 ? wanted.modified() : null);
      }
      request.attributes(shownFor(pinned));
    }
  }

  /** Answers with a {@code struct statvfs}, whose fields are all of 64 bits. */
  void getStatistics(Request request) throws IOException {
    FileStore store = Files.getFileStore(root);
    MemorySegment statvfs = request.arena.allocate(JAVA_LONG, STATVFS_FIELDS);
    statvfs.setAtIndex(JAVA_LONG, 0, Layout.BLOCK);
    statvfs.setAtIndex(JAVA_LONG, 1, Layout.BLOCK);
    statvfs.setAtIndex(JAVA_LONG, 2, store.getTotalSpace() / Layout.BLOCK);
    statvfs.setAtIndex(JAVA_LONG, 3, store.getUnallocatedSpace() / Layout.BLOCK);
    statvfs.setAtIndex(JAVA_LONG, 4, store.getUsableSpace() / Layout.BLOCK);
    statvfs.setAtIndex(JAVA_LONG, 10, Names.MAX_BYTES);
    request.statistics(statvfs);
  }

  /** Returns the status that programs see: the plaintext size, and the time of buffered writes. */
  FileStatus shownFor(PathHandle pinned) throws IOException {
    FileStatus stored = pinned.status();
    if (!stored.identity().isFile() && !stored.identity().isLink()) {
      return stored;
    }
    // Programs such as tar take a file without blocks for one large hole, and do not read it.
    long blocks = Math.max(1, stored.blocks());
    Optional<OpenFiles.OpenFile> open = files.find(stored.identity());
    if (open.isEmpty()) {
      return stored.withContent(sizeOf(pinned, stored), blocks, stored.modified());
    }
    EncryptedFile file = open.get().file;
    Instant modified = Objects.requireNonNullElse(open.get().written.get(), stored.modified());
    return stored.withContent(file.size(), blocks + file.dirtyBytes() / STAT_BLOCK, modified);
  }

  /**
   * An unreadable file shows its stored size, so that it can still be listed, moved and removed.
   */
  private long sizeOf(PathHandle pinned, FileStatus stored) throws IOException {
    try {
      if (stored.identity().isLink()) {
        return names.targetOf(pinned.readLink()).length;
      }
      try (var file = new BackingFile(pinned, false)) {
        return EncryptedFile.sizeOf(file, keys);
      }
    } catch (UnreadableException | FileSystemException e) {
      return stored.size();
    }
  }
}
