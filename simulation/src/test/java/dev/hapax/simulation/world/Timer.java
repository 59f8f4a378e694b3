package dev.hapax.simulation.world;

/** Something that is due at a simulated time. */
public interface Timer {
  /** Does nothing if it has fired. */
  void cancel();
}
