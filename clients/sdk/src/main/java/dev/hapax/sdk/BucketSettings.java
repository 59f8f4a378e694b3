package dev.hapax.sdk;

import dev.hapax.sdk.transport.Json;
import dev.hapax.sdk.transport.LifecycleJson;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.Routes;
import java.util.Map;
import java.util.Optional;

/**
 * The versioning, object lock and lifecycle rules of buckets in any mode. Changing them needs a key
 * that may manage the whole bucket.
 */
public final class BucketSettings {
  private final Buckets buckets;
  private final Retries retries;

  BucketSettings(Buckets buckets, Retries retries) {
    this.buckets = buckets;
    this.retries = retries;
  }

  public BucketProtection protection(String bucket) {
    return retries.get(() -> {
      Json json = buckets.checkedRest().json("GET", Routes.bucketPath(bucket), null);
      return new BucketProtection(
          json.get("versioning").constant(Versioning.class),
          json.get("objectLock").isTrue(),
          json.optional("defaultRetention").map(BucketSettings::defaultRetention));
    });
  }

  /** It can be enabled or suspended, but not turned off. */
  public void setVersioning(String bucket, Versioning versioning) {
    change(bucket, "versioning", versioning);
  }

  /**
   * Turns object lock on for good, which needs versioning to be enabled, and sets or removes the
   * retention of new versions. Those that exist keep theirs.
   */
  public void setObjectLock(String bucket, Optional<DefaultRetention> retention) {
    change(bucket, "lock", Map.of("defaultRetention", retention.map(BucketSettings::fieldsOf)));
  }

  public Lifecycle lifecycle(String bucket) {
    return retries.get(() ->
        LifecycleJson.parse(
            buckets.checkedRest().json("GET", Routes.bucketPath(bucket) + "/lifecycle", null)));
  }

  /** Replaces all of the bucket's rules. */
  public void setLifecycle(String bucket, Lifecycle lifecycle) {
    change(bucket, "lifecycle", LifecycleJson.fieldsOf(lifecycle));
  }

  private void change(String bucket, String setting, Object value) {
    retries.run(() ->
        buckets.checkedRest().json("PATCH", Routes.bucketPath(bucket), Map.of(setting, value)));
  }

  private static DefaultRetention defaultRetention(Json json) {
    return new DefaultRetention(
        json.get("mode").constant(RetentionMode.class),
        json.optional("days").map(Json::smallNumber).orElse(0),
        json.optional("years").map(Json::smallNumber).orElse(0));
  }

  private static Map<String, Object> fieldsOf(DefaultRetention retention) {
    return Map.of(
        "mode", retention.mode(),
        "days", Optional.of(retention.days()).filter(it -> it != 0),
        "years", Optional.of(retention.years()).filter(it -> it != 0));
  }
}
