package dev.hapax.cli.invocation;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Turns SIGTERM and Ctrl-C into a return, so that a command can finish and choose its exit code.
 */
public final class StopSignal {
  private static volatile boolean received;

  private static volatile boolean isListening;

  private StopSignal() {}

  /** It also returns soon after the condition has ended. */
  public static void awaitWhile(BooleanSupplier condition) {

    Thread command = Thread.currentThread();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              received = true;
              LockSupport.unpark(command);
              while (command.isAlive()) {
                LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
              }
            }));
    isListening = true;
    while (!received && condition.getAsBoolean()) {
      LockSupport.parkNanos(Duration.ofMillis(250).toNanos());
    }
  }

  /** An orderly exit would wait for the hook above, and after a signal would not take this code. */
  public static void exit(int code) {
    if (isListening) {
      Runtime.getRuntime().halt(code);
    }
    System.exit(code);
  }
}
