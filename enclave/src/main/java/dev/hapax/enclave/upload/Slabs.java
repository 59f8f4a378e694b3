package dev.hapax.enclave.upload;

import dev.hapax.protocol.Limits;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The memory that holds one window's chunks. Windows live long enough for the garbage collector to
 * copy them, which took a sixth of an upload's CPU, so their slabs are reused.
 */
final class Slabs {
  static final int SLAB_BYTES = 256 * 1024;

  /** The unused slabs. They are held weakly, so an idle enclave gives them up. */
  static final class Pool {
    private static final long MAX_SLABS = Limits.MAX_UPLOAD_MEMORY / SLAB_BYTES;

    private final Deque<WeakReference<byte[]>> idle = new ArrayDeque<>();

    private byte[] take() {
      byte[] slab = poll();
      return slab == null ? new byte[SLAB_BYTES] : slab;
    }

    private synchronized byte @Nullable [] poll() {
      byte[] slab = null;
      while (slab == null && !idle.isEmpty()) {
        slab = idle.pop().get();
      }
      return slab;
    }

    private synchronized void give(byte[] slab) {
      if (idle.size() < MAX_SLABS) {
        idle.push(new WeakReference<>(slab));
      }
    }
  }

  private final Pool pool;
  private final List<byte[]> slabs = new ArrayList<>();
  private int usedOfLast = SLAB_BYTES;
  private long heldBytes;

  Slabs(Pool pool) {
    this.pool = pool;
  }

  /** Returns a copy of a chunk, which is valid until {@link #recycle}. */
  ByteBuffer keep(byte[] buffer, int offset, int length) {
    // A small upload should not hold a whole slab.
    if (heldBytes < SLAB_BYTES) {
      heldBytes += length;
      return ByteBuffer.wrap(Arrays.copyOfRange(buffer, offset, offset + length));
    }
    if (length > SLAB_BYTES - usedOfLast) {
      slabs.add(pool.take());
      heldBytes += SLAB_BYTES;
      usedOfLast = 0;
    }
    System.arraycopy(buffer, offset, slabs.getLast(), usedOfLast, length);
    usedOfLast += length;
    return ByteBuffer.wrap(slabs.getLast(), usedOfLast - length, length);
  }

  long heldBytes() {
    return heldBytes;
  }

  /** Call this only once nothing can read the chunks: another tenant's bytes will replace them. */
  void recycle() {
    slabs.forEach(pool::give);
    slabs.clear();
    usedOfLast = SLAB_BYTES;
  }
}
