package dev.hapax.sdk;

import java.time.Instant;
import java.util.Map;

/**
 * An object. A listing leaves content type and metadata empty, since the server cannot read them.
 */
public record ObjectInfo(
    String key,
    long size,
    String etag,
    Instant modified,
    String contentType,
    Map<String, String> metadata) {
  public ObjectInfo {
    metadata = Map.copyOf(metadata);
  }
}
