package dev.hapax.sdk;

import java.util.List;
import java.util.Optional;

/** A page of versions: by key in byte order, and each key's newest first. */
public record VersionPage(
    List<VersionInfo> versions, List<String> prefixes, Optional<Position> next) {
  /** A page starts after this version of this key. With an empty id, it starts after the key. */
  public record Position(String key, String versionId) {
    public static final Position START = new Position("", "");
  }
}
