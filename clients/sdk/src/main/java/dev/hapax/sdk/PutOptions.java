package dev.hapax.sdk;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What is stored with an object, and on which condition. Metadata names are lower-case.
 *
 * @param ifMatch the ETag that the key must have now
 */
public record PutOptions(
    String contentType, Map<String, String> metadata, Optional<String> ifMatch, boolean onlyIfNew) {
  public static final PutOptions NONE = new PutOptions("", Map.of(), Optional.empty(), false);

  public PutOptions {
    metadata = Map.copyOf(metadata);
  }

  public PutOptions withContentType(String type) {
    return new PutOptions(type, metadata, ifMatch, onlyIfNew);
  }

  public PutOptions withMetadata(String name, String value) {
    Map<String, String> more = new HashMap<>(metadata);
    more.put(name.toLowerCase(Locale.ROOT), value);
    return new PutOptions(contentType, more, ifMatch, onlyIfNew);
  }

  public PutOptions ifMatch(String etag) {
    return new PutOptions(contentType, metadata, Optional.of(etag), onlyIfNew);
  }

  public PutOptions ifNew() {
    return new PutOptions(contentType, metadata, ifMatch, true);
  }
}
