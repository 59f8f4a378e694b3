package dev.hapax.sdk;

import dev.hapax.protocol.Enums;

/** Who can delete a version before its retention ends. */
public enum RetentionMode {
  /** A key that may manage can, if it asks to bypass the retention. */
  GOVERNANCE,

  /** Nobody can. */
  COMPLIANCE;

  @Override
  public String toString() {
    return Enums.dashed(this);
  }
}
