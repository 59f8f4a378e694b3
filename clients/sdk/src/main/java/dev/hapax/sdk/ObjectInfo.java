package dev.hapax.sdk;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * An object. A listing leaves content type and metadata empty, since the server cannot read them.
 *
 * @param versionId for {@link Versions}. A write has it while versioning is enabled, and a read in
 *     any bucket that has had versioning. A listing of objects has none.
 */
public record ObjectInfo(
    String key,
    long size,
    String etag,
    Instant modified,
    String contentType,
    Map<String, String> metadata,
    Optional<String> versionId) {
  public ObjectInfo {
    metadata = Map.copyOf(metadata);
  }

  /** Without a version id. */
  public ObjectInfo(
      String key,
      long size,
      String etag,
      Instant modified,
      String contentType,
      Map<String, String> metadata) {
    this(key, size, etag, modified, contentType, metadata, Optional.empty());
  }
}
