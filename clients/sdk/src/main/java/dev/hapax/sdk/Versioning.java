package dev.hapax.sdk;

import dev.hapax.protocol.Enums;

/** Says whether a bucket keeps the versions that writes and deletes replace. */
public enum Versioning {
  /** Versioning has never been on. A bucket cannot go back to this. */
  OFF,

  ENABLED,

  /** Old versions stay, but each write or delete replaces the key's null version. */
  SUSPENDED;

  @Override
  public String toString() {
    return Enums.dashed(this);
  }
}
