package dev.hapax.cli;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Turns SIGTERM and Ctrl-C into a return, so that a command can finish and choose its exit code.
 */
final class StopSignal {
  private static volatile boolean received;

  private StopSignal() {}

  static void await() {
    var signal = new Semaphore(0);
    Thread command = Thread.currentThread();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              received = true;
              signal.release();
              while (command.isAlive()) {
                LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
              }
            }));
    signal.acquireUninterruptibly();
  }

  /** After a signal the JVM is ending already, and would not take another code. */
  static void exit(int code) {
    if (received) {
      Runtime.getRuntime().halt(code);
    }
    System.exit(code);
  }
}
