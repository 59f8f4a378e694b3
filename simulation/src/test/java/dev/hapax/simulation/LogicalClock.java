package dev.hapax.simulation;

/** The model's time, which only orders events. */
final class LogicalClock {
  private long last;

  long next() {
    return ++last;
  }
}
