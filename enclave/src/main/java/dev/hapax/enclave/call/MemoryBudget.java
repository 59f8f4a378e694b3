package dev.hapax.enclave.call;

import dev.hapax.protocol.Refusal;

/** A limit on the bytes that the host can make the enclave hold between calls. */
public final class MemoryBudget {
  private final String use;
  private final long limit;
  private long held;

  public MemoryBudget(String use, long limit) {
    this.use = use;
    this.limit = limit;
  }

  public void take(long bytes) {
    if (!tryTake(bytes)) {
      throw Refusal.unavailable(
          "the enclave's %d MiB for %s are in use".formatted(limit >> 20, use));
    }
  }

  public synchronized boolean tryTake(long bytes) {
    if (bytes > limit - held) {
      return false;
    }
    held += bytes;
    return true;
  }

  public synchronized void giveBack(long bytes) {
    held -= bytes;
  }
}
