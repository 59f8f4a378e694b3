package dev.hapax.simulation;

/** The model's time, which only orders events. */
final class Ticks {
  private long last;

  long next() {
    return ++last;
  }
}
