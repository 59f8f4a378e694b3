package dev.hapax.lab.study;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.hapax.protocol.Enums;

/** The kinds of row, in the order of the table. */
public enum Family {
  CONVERGENT("convergent"),
  RANDOM("random keys"),
  MINHASH("MinHash"),
  EXACT("exact"),
  NO_TOP_K("exact, no top-k"),
  DUMMIES("exact, no top-k, dummies"),
  EPOCH("epoch"),
  ESTIMATED("estimated"),
  EPOCH_EXACT("epoch-exact"),
  TUNED("tuned");

  private final String title;

  Family(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  /** Returns the name that options and JSON use. */
  @JsonValue
  public String id() {
    return Enums.dashed(this);
  }

  /** A baseline is only for comparison: the server does not offer it. */
  public boolean isBaseline() {
    return compareTo(EXACT) < 0;
  }
}
