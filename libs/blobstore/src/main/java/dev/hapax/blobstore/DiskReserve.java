package dev.hapax.blobstore;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;

/** Keeps tenants' writes out of the disk's last bytes, which Kafka, deletes and collection need. */
public final class DiskReserve implements DiskSpace {
  /** Bytes lie in Kafka as well as in the blob store until they have been trimmed. */
  private static final int COPIES = 2;

  private final LongSupplier freeBytes;
  private final long reserve;
  private final Duration trimTime;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition released = lock.newCondition();
  private long claimed;
  private long settledAtNanos = System.nanoTime();

  /** The trim time is how long Kafka may take to give back a write's copy. */
  public DiskReserve(LongSupplier freeBytes, long reserve, Duration trimTime) {
    this.freeBytes = freeBytes;
    this.reserve = reserve;
    this.trimTime = trimTime;
  }

  @Override
  public Claim claim(long bytes) {
    long needed = COPIES * bytes;
    long deadline = System.nanoTime() + trimTime.multipliedBy(4).toNanos();
    lock.lock();
    try {
      while (freeBytes.getAsLong() - claimed - needed < reserve) {
        long now = System.nanoTime();
        if (now - deadline > 0 || (claimed == 0 && now - settledAtNanos >= 0)) {
          throw full(
              "the store is full: delete objects and have its operator run a collection, or add space");
        }
        var _ = released.await(100, TimeUnit.MILLISECONDS);
      }
      claimed += needed;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Refusal.unavailable("stopped while waiting for room on the disk");
    } finally {
      lock.unlock();
    }
    return () -> release(needed);
  }

  @Override
  public void requireForUpkeep(long bytes) {
    if (freeBytes.getAsLong() - bytes < reserve / 4) {
      throw full("the disk's reserve is used up: free some space on it");
    }
  }

  private void release(long bytes) {
    if (bytes > 0) {
      lock.lock();
      try {
        claimed -= bytes;
        settledAtNanos = System.nanoTime() + trimTime.toNanos();
        released.signalAll();
      } finally {
        lock.unlock();
      }
    }
  }

  private static Refusal full(String message) {
    return new Refusal(Reason.INSUFFICIENT_STORAGE, message);
  }
}
