package dev.hapax.protocol;

import dev.hapax.protocol.shard.Location;

/** A location comes from a store that the operator can change, so it is checked before use. */
public final class Locations {
  private Locations() {}

  public static boolean isPlausible(Location location) {
    return location.getContainerId().size() == Limits.ID_BYTES
        && location.getOffset() >= 0
        && location.getLength() > 0
        && location.getLength() <= Limits.MAX_BODY_BYTES;
  }
}
