package dev.hapax.sdk;

import java.util.Map;
import java.util.Optional;

/**
 * What a copy is stored with, and on which conditions.
 *
 * @param target the conditions on the copy's key, and its content type and metadata if they are
 *     replaced
 * @param ifSourceMatch the ETag that the source must have
 */
public record CopyOptions(
    PutOptions target, boolean replacesMetadata, Optional<String> ifSourceMatch) {
  /** The copy keeps its source's content type and metadata. */
  public static final CopyOptions NONE = new CopyOptions(PutOptions.NONE, false, Optional.empty());

  public CopyOptions {
    if (!replacesMetadata && !(target.contentType().isEmpty() && target.metadata().isEmpty())) {
      throw new IllegalArgumentException("a copy that keeps its source's metadata takes no other");
    }
  }

  /** Nothing of the source's content type or metadata is kept. */
  public CopyOptions replacingMetadata(String contentType, Map<String, String> metadata) {
    return new CopyOptions(
        new PutOptions(contentType, metadata, target.ifMatch(), target.onlyIfNew()),
        true,
        ifSourceMatch);
  }

  public CopyOptions ifMatch(String etag) {
    return new CopyOptions(target.ifMatch(etag), replacesMetadata, ifSourceMatch);
  }

  public CopyOptions ifNew() {
    return new CopyOptions(target.ifNew(), replacesMetadata, ifSourceMatch);
  }

  public CopyOptions ifSourceMatch(String etag) {
    return new CopyOptions(target, replacesMetadata, Optional.of(etag));
  }
}
