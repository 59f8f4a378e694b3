package dev.hapax.sdk.transport;

import java.time.Duration;

/**
 * Ends a transfer that the server has left hanging. The JDK's client can only limit a whole
 * request, which for a large object has no sensible limit.
 */
final class Watchdog implements AutoCloseable {
  private static final long RESTING = Long.MIN_VALUE;

  private final Thread thread;
  private volatile long waitingSince = RESTING;

  Watchdog(Duration patience, Runnable abort) {
    thread =
        Thread.ofVirtual()
            .start(() -> {
              try {
                while (!isOverdue(patience)) {
                  Thread.sleep(patience.dividedBy(10));
                }
                abort.run();
              } catch (InterruptedException closed) {
                // The transfer has ended.
              }
            });
  }

  /** From now on it is the server's turn. */
  void waiting() {
    waitingSince = System.nanoTime();
  }

  /** Now it is the caller's, who may take as long as it likes. */
  void resting() {
    waitingSince = RESTING;
  }

  private boolean isOverdue(Duration patience) {
    long since = waitingSince;
    return since != RESTING && System.nanoTime() - since > patience.toNanos();
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
