package dev.hapax.enclave.recipe;

import java.util.List;

/**
 * A row of a leaf. If it has a delta, those extents hold its bytes, and {@code whole} gives only
 * their length and checksum.
 */
public record Row(Extent whole, List<Extent> delta) {
  public static Row of(Extent extent) {
    return new Row(extent, List.of());
  }

  public boolean isDelta() {
    return !delta.isEmpty();
  }

  public boolean isZeros() {
    return !isDelta() && whole.isZeros();
  }

  public int length() {
    return whole.length();
  }

  /** Returns the extents that have the row's bytes, in order. */
  public List<Extent> extents() {
    return isDelta() ? delta : List.of(whole);
  }
}
