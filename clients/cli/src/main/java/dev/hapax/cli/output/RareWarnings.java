package dev.hapax.cli.output;

import java.time.Duration;
import java.util.function.Consumer;

/** One every five seconds: a failing disk fails thousands of requests a second, all alike. */
public final class RareWarnings implements Consumer<String> {
  private final Output output;
  private long quietUntil = System.nanoTime();

  public RareWarnings(Output output) {
    this.output = output;
  }

  @Override
  public synchronized void accept(String warning) {
    if (System.nanoTime() - quietUntil >= 0) {
      quietUntil = System.nanoTime() + Duration.ofSeconds(5).toNanos();
      output.warn(warning);
    }
  }
}
