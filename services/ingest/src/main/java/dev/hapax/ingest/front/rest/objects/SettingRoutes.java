package dev.hapax.ingest.front.rest.objects;

import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.bucket.Versioning;
import java.util.List;
import java.util.stream.Stream;

/** A bucket's versioning, object lock and lifecycle rules. {@link BucketRoutes} adds these. */
final class SettingRoutes {
  private static final String[] SETTINGS = {"versioning", "lock", "lifecycle"};

  /** For 1,000 lifecycle rules with every field spelled out. */
  private static final int MAX_BODY_BYTES = 1 << 20;

  private final Buckets buckets;

  SettingRoutes(Buckets buckets) {
    this.buckets = buckets;
  }

  void addTo(Router router) {
    router.forTenant("PATCH /v1/buckets/{bucket}", this::configure);
    router.forTenant("GET /v1/buckets/{bucket}/lifecycle", this::lifecycle);
  }

  private void lifecycle(Exchange exchange, Caller caller) {
    exchange.sendJson(
        200,
        LifecycleJson.describe(
            buckets.settings(caller, RouteParameters.bucket(exchange)).getLifecycle()));
  }

  /** It takes one setting, since the catalog changes one at a time and half must never apply. */
  private void configure(Exchange exchange, Caller caller) {
    String bucket = RouteParameters.bucket(exchange);
    JsonObject json = exchange.json(MAX_BODY_BYTES).withOnly(SETTINGS);
    List<String> given = Stream.of(SETTINGS).filter(json::has).toList();
    Refusal.require(given.size() == 1, "give exactly one of " + String.join(", ", SETTINGS));
    BucketChange change = changeIn(json);
    buckets.configure(caller, bucket, change);
    exchange.note("setting", given.getFirst());
    if (change.hasVersioning()) {
      exchange.note("versioning", Enums.dashed(change.getVersioning()));
    }
    exchange.send(204);
  }

  private static BucketChange changeIn(JsonObject json) {
    BucketChange.Builder change = BucketChange.newBuilder();
    if (json.has("versioning")) {
      change.setVersioning(
          switch (json.text("versioning").orElse("")) {
            case "enabled" -> Versioning.ENABLED;
            case "suspended" -> Versioning.SUSPENDED;
            default -> throw Refusal.invalid("versioning must be enabled or suspended");
          });
    } else if (json.has("lock")) {
      change.setLock(
          required(json, "lock")
              .withOnly("defaultRetention")
              .object("defaultRetention")
              .map(LockJson::defaultRetention)
              .orElse(ObjectLock.getDefaultInstance()));
    } else {
      change.setLifecycle(LifecycleJson.parse(required(json, "lifecycle")));
    }
    return change.build();
  }

  private static JsonObject required(JsonObject json, String field) {
    return json.object(field).orElseThrow(() -> Refusal.invalid(field + " must be an object"));
  }
}
