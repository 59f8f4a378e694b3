package dev.hapax.sdk.transport;

import java.time.Duration;

/**
 * Ends a transfer that the server has left hanging. The JDK's client can only limit a whole
 * request, which for a large object has no sensible limit.
 */
final class Watchdog implements AutoCloseable {
  private static final long PAUSED = Long.MIN_VALUE;

  private final Thread thread;
  private volatile long waitingSince = PAUSED;

  Watchdog(Duration timeout, Runnable abort) {
    thread =
        Thread.ofVirtual()
            .start(() -> {
              try {
                while (!isOverdue(timeout)) {
                  Thread.sleep(timeout.dividedBy(10));
                }
                abort.run();
              } catch (InterruptedException closed) {
                // The transfer has ended.
              }
            });
  }

  /** Starts the clock, because the client now waits for the server. */
  void start() {
    waitingSince = System.nanoTime();
  }

  /** Stops the clock, because the caller may take as long as it likes. */
  void pause() {
    waitingSince = PAUSED;
  }

  private boolean isOverdue(Duration timeout) {
    long since = waitingSince;
    return since != PAUSED && System.nanoTime() - since > timeout.toNanos();
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
