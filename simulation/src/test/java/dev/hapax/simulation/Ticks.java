package dev.hapax.simulation;

/** The model's time: it only orders events. */
final class Ticks {
  private long last;

  long next() {
    return ++last;
  }
}
