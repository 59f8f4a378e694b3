package dev.hapax.mount.fuse;

import static java.util.Objects.requireNonNull;

import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.Layout;
import dev.hapax.posix.FileStatus.Identity;
import dev.hapax.posix.PathHandle;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The files that programs have open. All handles and hard links of a file share its buffer. */
final class OpenFiles {
  private static final long MAX_DIRTY_BYTES_PER_FILE = 16 << 20;
  private static final long MAX_DIRTY_BYTES = 96 << 20;

  static final class OpenFile {
    final BackingFile backing;
    final EncryptedFile file;

    private final Identity inode;
    private int handles;

    /**
     * Through a writable handle, a program may have changed mapped pages that only the kernel has.
     */
    final Set<Long> writableHandles = ConcurrentHashMap.newKeySet();

    /**
     * The time of the last write, until the backing file has it. A commit may come seconds later.
     */
    final AtomicReference<@Nullable Instant> written = new AtomicReference<>();

    private OpenFile(Identity inode, BackingFile backing, EncryptedFile file) {
      this.inode = inode;
      this.backing = backing;
      this.file = file;
    }
  }

  private final FileKeys keys;
  private final Map<Identity, OpenFile> byInode = new ConcurrentHashMap<>();
  private final Map<Long, OpenFile> byHandle = new ConcurrentHashMap<>();
  private final AtomicLong dirtyBytes = new AtomicLong();
  private long lastHandle;

  OpenFiles(FileKeys keys) {
    this.keys = keys;
  }

  synchronized long open(Identity inode, PathHandle path, boolean writable) throws IOException {
    OpenFile open = byInode.get(inode);
    if (open == null) {
      var backing = new BackingFile(path, writable);
      try {
        open = new OpenFile(inode, backing, new EncryptedFile(backing, keys));
      } catch (IOException | RuntimeException e) {
        backing.close();
        throw e;
      }
      byInode.put(inode, open);
    } else if (writable) {
      open.backing.makeWritable(path);
    }
    open.handles++;
    byHandle.put(++lastHandle, open);
    if (writable) {
      open.writableHandles.add(lastHandle);
    }
    return lastHandle;
  }

  OpenFile get(long handle) {
    return requireNonNull(byHandle.get(handle));
  }

  Optional<OpenFile> find(Identity inode) {
    return Optional.ofNullable(byInode.get(inode));
  }

  /** Room is made first, so that a write that fails has changed nothing. */
  void write(long handle, long position, boolean appends, ByteBuffer from) throws IOException {
    EncryptedFile file = get(handle).file;
    if (file.dirtyBytes() >= MAX_DIRTY_BYTES_PER_FILE) {
      file.spill();
    }
    // The count only rises; the true sum is taken when it says that there may be too much.
    if (dirtyBytes.addAndGet(from.remaining() + 2L * Layout.BLOCK) > MAX_DIRTY_BYTES) {
      dirtyBytes.set(byInode.values().stream().mapToLong(it -> it.file.dirtyBytes()).sum());
      if (dirtyBytes.get() > MAX_DIRTY_BYTES / 2) {
        commitAll();
        file.spill();
      }
    }
    // The kernel caches a file's size, so its idea of the end may be out of date.
    if (appends) {
      file.append(from);
    } else {
      file.write(position, from);
    }
    get(handle).written.set(Instant.now());
  }

  void release(long handle) throws IOException {
    OpenFile open = requireNonNull(byHandle.remove(handle));
    open.writableHandles.remove(handle);
    try {
      open.file.commit();
    } finally {
      synchronized (this) {
        if (--open.handles == 0) {
          byInode.remove(open.inode);
          open.backing.close();
        }
      }
    }
  }

  /** Returns whether every file could be committed. */
  boolean commitAll() {
    boolean all = true;
    for (OpenFile open : byInode.values()) {
      try {
        open.file.commit();
      } catch (IOException e) {
        // The blocks stay buffered, so the next flush either stores them or reports the failure.
        all = false;
      }
    }
    return all;
  }
}
