package dev.hapax.ingest.front.rest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.keys.KeyRef;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The first and the last step of rotating a bucket's client key. A session reseals between them.
 */
final class BucketKeyRoutes {
  record KeySummary(String id, @Nullable String salt) {}

  private final Buckets store;

  BucketKeyRoutes(Buckets store) {
    this.store = store;
  }

  static List<KeySummary> summarise(List<KeyRef> keys) {
    return keys.stream()
        .map(it -> new KeySummary(Bytes.hex(it.getId()), hexOrNull(it.getSalt())))
        .toList();
  }

  static @Nullable String hexOrNull(ByteString bytes) {
    return bytes.isEmpty() ? null : Bytes.hex(bytes);
  }

  void addTo(Router router) {
    router.forTenant("POST /v1/buckets/{bucket}/keys", this::add);
    router.forTenant("DELETE /v1/buckets/{bucket}/keys/unused", this::dropUnused);
  }

  private void add(Exchange exchange, Caller caller) {
    JsonObject json = exchange.json().withOnly("keyId", "keySalt", "replaces");
    store.changeKeys(
        caller,
        CatalogCommand.ChangeBucketKeys.newBuilder()
            .setBucket(RouteParameters.bucket(exchange))
            .setCurrentId(required(json, "replaces", Limits.ID_BYTES))
            .setNext(
                KeyRef.newBuilder()
                    .setId(required(json, "keyId", Limits.ID_BYTES))
                    .setSalt(required(json, "keySalt", KeyRefs.SALT_BYTES))));
    exchange.send(204);
  }

  /** It does not take the client's word, since a version is lost with its key's salt. */
  private void dropUnused(Exchange exchange, Caller caller) {
    String name = RouteParameters.bucket(exchange);
    Buckets.requireEveryAction(caller, name);
    Bucket bucket = store.find(caller, name).getBucket();
    Set<ByteString> unused = new HashSet<>();
    bucket.getOlderKeysList().forEach(it -> unused.add(it.getId()));
    CatalogQuery.ListVersions.Builder query = CatalogQuery.ListVersions.newBuilder();
    query.getRangeBuilder().setBucket(name).setLimit(Limits.MAX_LIST_ENTRIES);
    // Nothing new is stored under an older key, so one pass finds all that are in use.
    for (boolean more = true; more && !unused.isEmpty(); ) {
      Listing page = store.versions(caller, query);
      page.getObjectsList().stream()
          .filter(it -> !it.getVersionState().getMarker())
          .forEach(it -> unused.remove(KeyRefs.idOf(bucket, it.getKeyId())));
      more = page.hasNext();
      query.setAfterVersion(page.getNextVersion()).getRangeBuilder().setAfter(page.getNext());
    }
    store.changeKeys(
        caller,
        CatalogCommand.ChangeBucketKeys.newBuilder()
            .setBucket(name)
            .setCurrentId(bucket.getKeyId())
            .addAllUnusedIds(unused));
    exchange.send(204);
  }

  private static ByteString required(JsonObject json, String field, int bytes) {
    return json.hex(field, bytes).orElseThrow(() -> Refusal.invalid(field + " is missing"));
  }
}
