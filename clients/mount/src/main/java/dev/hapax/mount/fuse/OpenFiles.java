package dev.hapax.mount.fuse;

import static java.util.Objects.requireNonNull;

import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.format.FileKeys;
import dev.hapax.mount.format.Layout;
import dev.hapax.posix.FileStatus.Identity;
import dev.hapax.posix.PinnedPath;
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
  private static final long MAX_WAITING_OF_ONE = 16 << 20;
  private static final long MAX_WAITING = 96 << 20;

  static final class Open {
    final BackingFile backing;
    final EncryptedFile file;

    private final Identity inode;
    private int handles;

    /** Through a writable handle, a program may have changed mapped pages that only the kernel has. */
    final Set<Long> writableHandles = ConcurrentHashMap.newKeySet();

    /** The time of the last write, until the backing file has it. A commit may come seconds later. */
    final AtomicReference<@Nullable Instant> written = new AtomicReference<>();

    private Open(Identity inode, BackingFile backing, EncryptedFile file) {
      this.inode = inode;
      this.backing = backing;
      this.file = file;
    }
  }

  private final FileKeys keys;
  private final Map<Identity, Open> byInode = new ConcurrentHashMap<>();
  private final Map<Long, Open> byHandle = new ConcurrentHashMap<>();
  private final AtomicLong waiting = new AtomicLong();
  private long lastHandle;

  OpenFiles(FileKeys keys) {
    this.keys = keys;
  }

  synchronized long open(Identity inode, PinnedPath path, boolean writable) throws IOException {
    Open open = byInode.get(inode);
    if (open == null) {
      var backing = new BackingFile(path, writable);
      try {
        open = new Open(inode, backing, new EncryptedFile(backing, keys));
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

  Open get(long handle) {
    return requireNonNull(byHandle.get(handle));
  }

  Optional<Open> find(Identity inode) {
    return Optional.ofNullable(byInode.get(inode));
  }

  /** Room is made first, so that a write that fails has changed nothing. */
  void write(long handle, long position, boolean appends, ByteBuffer from) throws IOException {
    EncryptedFile file = get(handle).file;
    if (file.waitingBytes() >= MAX_WAITING_OF_ONE) {
      file.spill();
    }
    // The count only rises; the true sum is taken when it says that there may be too much.
    if (waiting.addAndGet(from.remaining() + 2L * Layout.BLOCK) > MAX_WAITING) {
      waiting.set(byInode.values().stream().mapToLong(it -> it.file.waitingBytes()).sum());
      if (waiting.get() > MAX_WAITING / 2) {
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
    Open open = requireNonNull(byHandle.remove(handle));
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
    for (Open open : byInode.values()) {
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
