package dev.hapax.ingest.front.rest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.keys.Mode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A tenant's buckets, their listings and its usage. */
public final class BucketRoutes implements Router.Routes {
  record BucketSummary(
      String name,
      String mode,
      String created,
      @Nullable String keyId,
      @Nullable String keySalt,
      List<BucketKeyRoutes.KeySummary> olderKeys,
      String versioning,
      boolean objectLock,
      LockJson.@Nullable DefaultRetention defaultRetention) {}

  record ObjectPage(List<ObjectSummary> objects, List<String> prefixes, @Nullable String next) {}

  private final Buckets store;

  public BucketRoutes(Buckets store) {
    this.store = store;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("GET /v1/buckets", this::buckets);
    router.forTenant("GET /v1/buckets/{bucket}", this::show);
    router.forTenant("PUT /v1/buckets/{bucket}", this::create);
    router.forTenant("DELETE /v1/buckets/{bucket}", this::delete);
    router.forTenant("GET /v1/buckets/{bucket}/objects?prefix&delimiter&after&limit", this::list);
    new SettingRoutes(store).addTo(router);
    new BucketKeyRoutes(store).addTo(router);
  }

  private void buckets(Exchange exchange, Caller caller) {
    exchange.sendJson(
        200, Map.of("buckets", store.list(caller).stream().map(BucketRoutes::summarise).toList()));
  }

  private void show(Exchange exchange, Caller caller) {
    exchange.sendJson(
        200, summarise(store.find(caller, RouteParameters.bucket(exchange)).getBucket()));
  }

  private static BucketSummary summarise(Bucket bucket) {
    return new BucketSummary(
        bucket.getName(),
        Enums.dashed(bucket.getMode()),
        Instant.ofEpochMilli(bucket.getCreatedMillis()).toString(),
        BucketKeyRoutes.hexOrNull(bucket.getKeyId()),
        BucketKeyRoutes.hexOrNull(bucket.getKeySalt()),
        BucketKeyRoutes.summarise(bucket.getOlderKeysList()),
        Enums.dashed(bucket.getVersioning()),
        bucket.hasLock(),
        LockJson.describe(bucket.getLock()));
  }

  private void create(Exchange exchange, Caller caller) {
    String name = RouteParameters.bucket(exchange);
    JsonObject json = exchange.json().withOnly("mode", "keyId", "keySalt", "objectLock");
    Mode mode = mode(json.text("mode").orElse("gateway"));
    Optional<ByteString> keyId = json.hex("keyId", Limits.ID_BYTES);
    Refusal.require(keyId.isEmpty() || mode != Mode.GATEWAY, "a gateway bucket has no keyId");
    Optional<ByteString> salt = json.hex("keySalt", KeyRefs.SALT_BYTES);
    Refusal.require(salt.isEmpty() || keyId.isPresent(), "keySalt needs keyId");
    Bucket.Builder bucket = Bucket.newBuilder().setName(name).setMode(mode);
    keyId.ifPresent(bucket::setKeyId);
    salt.ifPresent(bucket::setKeySalt);
    if (json.flag("objectLock").orElse(false)) {
      bucket.setLock(ObjectLock.getDefaultInstance());
    }
    boolean created = store.create(caller, bucket);
    exchange.sendJson(
        created ? 201 : 200, new TreeMap<>(Map.of("name", name, "mode", Enums.dashed(mode))));
  }

  private void delete(Exchange exchange, Caller caller) {
    store.delete(caller, RouteParameters.bucket(exchange));
    exchange.send(204);
  }

  private void list(Exchange exchange, Caller caller) {
    Listing page = store.objects(caller, RouteParameters.range(exchange));
    List<ObjectSummary> objects =
        page.getObjectsList().stream()
            .map(it ->
                new ObjectSummary(
                    it.getKey(), it.getSize(), it.getVersion(), it.getModifiedMillis()))
            .toList();
    exchange.sendJson(
        200,
        new ObjectPage(objects, page.getPrefixesList(), page.hasNext() ? page.getNext() : null));
  }

  private static Mode mode(String name) {
    return switch (name) {
      case "gateway" -> Mode.GATEWAY;
      case "sealed" -> Mode.SEALED;
      case "client-encrypted" -> Mode.CLIENT_ENCRYPTED;
      default -> throw Refusal.invalid("mode must be gateway, sealed or client-encrypted");
    };
  }
}
