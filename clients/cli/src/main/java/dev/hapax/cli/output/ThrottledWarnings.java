package dev.hapax.cli.output;

import java.time.Duration;
import java.util.function.Consumer;

/** Prints at most one warning in five seconds, since a failing disk causes thousands a second. */
public final class ThrottledWarnings implements Consumer<String> {
  private final Output output;
  private long quietUntil = System.nanoTime();

  public ThrottledWarnings(Output output) {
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
