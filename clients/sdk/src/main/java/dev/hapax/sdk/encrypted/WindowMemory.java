package dev.hapax.sdk.encrypted;

import dev.hapax.protocol.ClientEncryptionLimits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;

/** One upload's part of the memory in which a client keeps its windows until they are safe. */
final class WindowMemory implements AutoCloseable {
  private final Semaphore shared;
  private final Deque<Integer> held = new ArrayDeque<>();

  WindowMemory(Semaphore shared) {
    this.shared = shared;
  }

  static Semaphore shareOfHeap() {
    return new Semaphore(
        Math.clamp(
            Runtime.getRuntime().maxMemory() / 4, ClientEncryptionLimits.MAX_CLAIM_BYTES, 1 << 30),
        true);
  }

  /** Runs {@code beforeWaiting} before it blocks, so that the upload's own windows can drain. */
  void take(int bytes, Runnable beforeWaiting) {
    if (shared.hasQueuedThreads() || !shared.tryAcquire(bytes)) {
      beforeWaiting.run();
      shared.acquireUninterruptibly(bytes);
    }
    synchronized (this) {
      held.add(bytes);
    }
  }

  synchronized void releaseOldest() {
    if (!held.isEmpty()) {
      shared.release(held.remove());
    }
  }

  synchronized void releaseAll() {
    while (!held.isEmpty()) {
      releaseOldest();
    }
  }

  @Override
  public void close() {
    releaseAll();
  }
}
