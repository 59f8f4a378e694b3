package dev.hapax.mount.format;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * The plain bytes of a backing file. Writes wait in memory until they are committed; after a crash
 * each block is old or new. Safe to share between threads.
 */
public final class EncryptedFile {
  public static final long MAX_BYTES = 1L << 60;

  private static final int BLOCK = Layout.BLOCK;

  /** Each thread reuses two buffers of a segment's size, since allocating them would slow reads. */
  private static final ThreadLocal<byte[][]> SCRATCH =
      ThreadLocal.withInitial(() -> new byte[2][Layout.SLOTS * BLOCK]);

  private interface Action {
    void run() throws IOException;
  }

  private final Segments segments;
  private final Layout layout;
  private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
  private final TreeMap<Long, byte[]> dirty = new TreeMap<>();
  private volatile long size;
  private volatile int dirtyBlocks;

  /** This is false while the backing file may hold unsynced writes, such as a dead process's. */
  private boolean isSynced;

  /** This is false while a crash may have left data past the size, which growth would expose. */
  private boolean isTailClean;

  public EncryptedFile(Backing backing, FileKeys keys) throws IOException {
    segments = new Segments(backing, keys);
    layout = segments.layout;
    size = segments.publishedSize();
    isSynced = backing.size() == 0;
  }

  /** Reads the size from the first metadata block alone. */
  public static long sizeOf(Backing backing, FileKeys keys) throws IOException {
    return Segments.firstOf(backing, keys).size();
  }

  public long size() {
    return size;
  }

  public long dirtyBytes() {
    return (long) dirtyBlocks * BLOCK;
  }

  /** Fills the buffer, or reads to the file's end. */
  public void read(long position, ByteBuffer into) throws IOException {
    lock.readLock().lock();
    try {
      long end = Math.min(size, position + into.remaining());
      byte[][] scratch = SCRATCH.get();
      BlockCipher cipher = segments.newCipher();
      for (long at = position; at < end; ) {
        long first = at / BLOCK;
        byte[] plain = dirty.get(first);
        long past = first + 1;
        if (plain == null) {
          past =
              Math.min(
                  Math.min(Layout.blocksIn(end), layout.firstBlockOf(layout.segmentOf(first) + 1)),
                  Objects.requireNonNullElse(dirty.higherKey(first), Long.MAX_VALUE));
          plain = scratch[1];
          segments.read(first, (int) (past - first), scratch[0], plain, cipher);
        }
        int length = (int) (Math.min(end, past * BLOCK) - at);
        into.put(plain, (int) (at % BLOCK), length);
        at += length;
      }
    } finally {
      lock.readLock().unlock();
    }
  }

  /**
   * Finds the next data, or the next hole, as {@code lseek} does. Every block of zeros is a hole,
   * and so is the file's end.
   */
  public OptionalLong seek(long position, boolean wantsData) throws IOException {
    lock.readLock().lock();
    try {
      if (position < 0 || position >= size) {
        return OptionalLong.empty();
      }
      for (long block = position / BLOCK; block < Layout.blocksIn(size); block++) {
        if (hasData(block) == wantsData) {
          return OptionalLong.of(Math.max(position, block * BLOCK));
        }
      }
      return wantsData ? OptionalLong.empty() : OptionalLong.of(size);
    } finally {
      lock.readLock().unlock();
    }
  }

  public void write(long position, ByteBuffer from) throws IOException {
    change(() -> {
      if (from.hasRemaining() && position + from.remaining() > size) {
        prepareToGrow(position + from.remaining());
      }
      for (long at = position; from.hasRemaining(); size = Math.max(size, at)) {
        int length = (int) Math.min(from.remaining(), BLOCK - at % BLOCK);
        byte[] bytes = length == BLOCK ? new byte[BLOCK] : blockAt(at / BLOCK);
        from.get(bytes, (int) (at % BLOCK), length);
        dirty.put(at / BLOCK, bytes);
        at += length;
      }
    });
  }

  public void truncate(long bytes) throws IOException {
    change(() -> {
      if (bytes > size) {
        grow(bytes);
      }
      // Unpublished data is cut first, since that needs no room on a disk that may be full.
      if (size > Math.max(bytes, segments.publishedSize())) {
        cutTo(Math.max(bytes, segments.publishedSize()));
      }
      publish();
      if (bytes < size) {
        long last = layout.lastSegmentOf(bytes);
        syncOnce();
        if (!segments.get(last).isStored()) {
          writeDurably(last);
        }
        segments.put(0, segments.get(0).metadata().withSize(bytes));
        isSynced = false;
        cutTo(bytes);
        publish();
      }
    });
  }

  /** Writes at the file's current end. */
  public void append(ByteBuffer from) throws IOException {
    change(() -> write(size, from));
  }

  /** Writes out the buffered blocks. A crash still loses what lies past the last commit's size. */
  public void spill() throws IOException {
    change(this::store);
  }

  /**
   * After a commit, only a power cut can lose a write. Syncing the backing file prevents that too.
   */
  public void commit() throws IOException {
    change(this::publish);
  }

  /**
   * Checks every block, and finishes the commits that a crash has cut short. Returns what is
   * damaged.
   */
  public List<String> check(boolean reencrypt) throws IOException {
    var damaged = new ArrayList<String>();
    change(() -> {
      syncOnce();
      BlockCipher cipher = segments.newCipher();
      for (long segment = 0; segment <= layout.lastSegmentOf(size); segment++) {
        try {
          check(segment, reencrypt, cipher, damaged);
        } catch (UnreadableException damage) {
          note(damaged, damage);
        }
        if (dirty.size() > 4096) {
          store();
        }
      }
      publish();
    });
    return damaged;
  }

  private void check(long number, boolean reencrypt, BlockCipher cipher, List<String> damaged)
      throws IOException {
    Segments.Segment segment = segments.get(number);
    if (!segment.isSettled()) {
      segments.put(number, segment.metadata());
    }
    for (long block = layout.firstBlockOf(number);
        block < Math.min(Layout.blocksIn(size), layout.firstBlockOf(number + 1));
        block++) {
      ByteString key = segment.metadata().keys().get(layout.slotOf(block));
      if (!key.equals(BlockCipher.NO_KEY)) {
        try {
          byte[] plain = stored(block, cipher);
          if (reencrypt && !cipher.keyOf(plain).equals(key)) {
            dirty.put(block, plain);
          }
        } catch (UnreadableException damage) {
          note(damaged, damage);
        }
      }
    }
  }

  /** The first ten are enough for one file. */
  private static void note(List<String> damaged, UnreadableException damage) {
    if (damaged.size() < 10) {
      damaged.add(String.valueOf(damage.getMessage()));
    }
  }

  private void change(Action action) throws IOException {
    lock.writeLock().lock();
    try {
      action.run();
    } catch (IOException | RuntimeException e) {
      segments.clearCache();
      isSynced = false;
      throw e;
    } finally {
      dirtyBlocks = dirty.size();
      lock.writeLock().unlock();
    }
  }

  /** Writes the buffered blocks. After a failure they stay buffered. */
  private void store() throws IOException {
    if (!dirty.isEmpty()) {
      syncOnce();
      // Without the first metadata block, a file with data could not be told from a foreign one.
      if (!segments.get(0).isStored() && layout.segmentOf(dirty.lastKey()) > 0) {
        writeDurably(0);
      }
      new Commit(segments, dirty).run();
      dirty.clear();
    }
  }

  private void publish() throws IOException {
    store();
    if (size > segments.publishedSize()) {
      syncOnce();
      long last = layout.lastSegmentOf(size);
      if (!segments.get(0).isStored()) {
        writeDurably(0);
      }
      if (last > 0) {
        if (!segments.get(last).isStored()) {
          segments.put(last, segments.get(last).metadata());
        }
        segments.backing.sync();
      }
      segments.put(0, segments.get(0).metadata().withSize(size));
    }
  }

  private void writeDurably(long segment) throws IOException {
    segments.put(segment, segments.get(segment).metadata());
    segments.backing.sync();
  }

  private void grow(long bytes) throws IOException {
    prepareToGrow(bytes);
    long before = size;
    size = bytes;
    try {
      publish();
    } catch (IOException e) {
      size = before;
      isTailClean = false;
      throw e;
    }
  }

  private void cutTo(long bytes) throws IOException {
    size = bytes;
    dirty.tailMap(Layout.blocksIn(bytes)).clear();
    isTailClean = false;
    cleanTail();
  }

  private void prepareToGrow(long bytes) throws IOException {
    if (bytes < 0 || bytes > MAX_BYTES) {
      throw new IOException("File too large");
    }
    if (!isTailClean) {
      cleanTail();
    }
  }

  /** Removes the segments, keys and bytes past the size. */
  private void cleanTail() throws IOException {
    syncOnce();
    long last = layout.lastSegmentOf(size);
    Segments.Segment segment = segments.get(last);
    Map<Integer, ByteString> dropped = new HashMap<>();
    for (int slot = (int) (Layout.blocksIn(size) - layout.firstBlockOf(last));
        slot < layout.blocksPerSegment();
        slot++) {
      if (!segment.metadata().keys().get(slot).equals(BlockCipher.NO_KEY)) {
        dropped.put(slot, BlockCipher.NO_KEY);
      }
    }
    boolean isLong = segments.backing.size() > layout.backingBytesFor(size);
    if (isLong) {
      segments.backing.truncate(layout.backingBytesFor(size));
    }
    if (!dropped.isEmpty()) {
      segments.put(last, segment.metadata().with(dropped));
    }
    if (isLong || !dropped.isEmpty()) {
      segments.backing.sync();
    }
    segments.clearCache();
    int used = (int) (size % BLOCK);
    byte[] end = used == 0 ? new byte[BLOCK] : blockAt(size / BLOCK);
    if (!Layout.isZeros(end, used, BLOCK - used)) {
      Arrays.fill(end, used, BLOCK, (byte) 0);
      dirty.put(size / BLOCK, end);
    }
    isTailClean = true;
  }

  private void syncOnce() throws IOException {
    if (!isSynced) {
      segments.backing.sync();
      isSynced = true;
    }
  }

  private boolean hasData(long block) throws IOException {
    byte[] bytes = dirty.get(block);
    if (bytes != null) {
      return !Layout.isZeros(bytes, 0, BLOCK);
    }
    List<ByteString> keys = segments.get(layout.segmentOf(block)).metadata().keys();
    return !keys.get(layout.slotOf(block)).equals(BlockCipher.NO_KEY);
  }

  private byte[] blockAt(long block) throws IOException {
    byte[] bytes = dirty.get(block);
    return bytes != null
        ? bytes
        : block >= Layout.blocksIn(size) ? new byte[BLOCK] : stored(block, segments.newCipher());
  }

  private byte[] stored(long block, BlockCipher cipher) throws IOException {
    byte[] plain = new byte[BLOCK];
    segments.read(block, 1, SCRATCH.get()[0], plain, cipher);
    return plain;
  }
}
