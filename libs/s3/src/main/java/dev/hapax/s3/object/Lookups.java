package dev.hapax.s3.object;

import dev.hapax.http.HttpDates;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.wire.S3Error;
import java.util.HashMap;
import java.util.Map;

/** Finds a version that has content, or says why there is none. */
public final class Lookups {
  private static final String MARKER = "x-amz-delete-marker";

  private Lookups() {}

  public static Found existing(Store store, ObjectStore.Name name, Scope.Action purpose) {
    Found found =
        store
            .objects()
            .find(name, purpose)
            .orElseThrow(() ->
                name.version().isPresent()
                    ? new S3Error(404, "NoSuchVersion", "the key has no such version")
                    : noSuchKey(Map.of(MARKER, "false")));
    Entry entry = found.entry();
    if (entry.isMarker()) {
      Map<String, String> headers =
          new HashMap<>(Map.of(MARKER, "true", "x-amz-version-id", entry.versionId()));
      if (purpose == Scope.Action.READ) {
        headers.put("Last-Modified", HttpDates.format(entry.modifiedMillis()));
      }
      throw name.version().isPresent()
          ? new S3Error(405, "MethodNotAllowed", "that version is a delete marker", headers)
          : noSuchKey(headers);
    }
    return found;
  }

  static S3Error noSuchKey(Map<String, String> headers) {
    return new S3Error(404, "NoSuchKey", "the bucket has no object with this key", headers);
  }
}
