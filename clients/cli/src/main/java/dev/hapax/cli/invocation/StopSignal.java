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

  /** Waits for a stop signal, or until soon after the condition becomes false. */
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

  /** Halts if the hook is set, since an orderly exit would wait for it and could lose the code. */
  public static void exit(int code) {
    if (isListening) {
      Runtime.getRuntime().halt(code);
    }
    System.exit(code);
  }
}
