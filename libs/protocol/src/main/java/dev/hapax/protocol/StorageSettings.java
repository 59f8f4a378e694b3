package dev.hapax.protocol;

import dev.hapax.protocol.keys.Storage;

/** A zone's storage settings: their defaults and their limits. */
public final class StorageSettings {
  /** Level 3 saves 1% more of a source tree, and takes a fifth longer. */
  public static final int DEFAULT_COMPRESSION_LEVEL = 2;

  public static final int MAX_COMPRESSION_LEVEL = 19;

  private StorageSettings() {}

  public static Storage defaults() {
    return of(DEFAULT_COMPRESSION_LEVEL, true);
  }

  public static Storage of(int compressionLevel, boolean tarAware) {
    Refusal.require(
        compressionLevel >= 0 && compressionLevel <= MAX_COMPRESSION_LEVEL,
        "the compression level must be from 0 to " + MAX_COMPRESSION_LEVEL);
    return Storage.newBuilder().setCompressionLevel(compressionLevel).setTarAware(tarAware).build();
  }

  /** Refuses a value out of range, and copies only the fields that this build enforces. */
  public static Storage checked(Storage asked) {
    return of(asked.getCompressionLevel(), asked.getTarAware());
  }
}
