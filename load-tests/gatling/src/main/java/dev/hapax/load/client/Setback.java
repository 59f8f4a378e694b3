package dev.hapax.load.client;

/** An attempt that is worth making again. */
final class Setback extends Exception {
  private final boolean answered;

  Setback(String cause, boolean answered) {
    super(cause, null, false, false);
    this.answered = answered;
  }

  /** False if the node may be dead or frozen. */
  boolean answered() {
    return answered;
  }
}
