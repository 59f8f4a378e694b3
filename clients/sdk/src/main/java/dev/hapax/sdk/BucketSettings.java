package dev.hapax.sdk;

import dev.hapax.api.BucketApi;
import dev.hapax.api.json.Json;
import dev.hapax.sdk.transport.LifecycleJson;
import dev.hapax.sdk.transport.Retries;
import java.util.Objects;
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
      BucketApi.Bucket found = buckets.checkedRest().call(BucketApi.GET_BUCKET.at(bucket));
      return new BucketProtection(
          Json.constant(Versioning.class, found.versioning()),
          found.objectLock(),
          Optional.ofNullable(found.defaultRetention()).map(BucketSettings::fromApi));
    });
  }

  /** Enables or suspends versioning. It cannot be turned off again. */
  public void setVersioning(String bucket, Versioning versioning) {
    Optional<String> state = Optional.of(versioning.toString());
    change(bucket, new BucketApi.Setting(state, Optional.empty(), Optional.empty()));
  }

  /**
   * Turns object lock on for good, which needs versioning to be enabled, and sets or removes the
   * retention of new versions. Those that exist keep theirs.
   */
  public void setObjectLock(String bucket, Optional<DefaultRetention> retention) {
    var lock = new BucketApi.Lock(retention.map(BucketSettings::toApi).orElse(null));
    change(bucket, new BucketApi.Setting(Optional.empty(), Optional.of(lock), Optional.empty()));
  }

  public Lifecycle lifecycle(String bucket) {
    return retries.get(() -> {
      BucketApi.Lifecycle found = buckets.checkedRest().call(BucketApi.GET_LIFECYCLE.at(bucket));
      var rules = found.rules().stream().map(LifecycleJson::fromApi).toList();
      return new Lifecycle(rules, found.s3TransitionMinimumVaries());
    });
  }

  /** Replaces all of the bucket's rules. */
  public void setLifecycle(String bucket, Lifecycle lifecycle) {
    var rules = lifecycle.rules().stream().map(LifecycleJson::toApi).toList();
    var body = new BucketApi.Lifecycle(rules, lifecycle.s3TransitionMinimumVaries());
    change(bucket, new BucketApi.Setting(Optional.empty(), Optional.empty(), Optional.of(body)));
  }

  private void change(String bucket, BucketApi.Setting body) {
    retries.run(() -> buckets.checkedRest().run(BucketApi.CONFIGURE_BUCKET.at(bucket).with(body)));
  }

  private static DefaultRetention fromApi(BucketApi.DefaultRetention retention) {
    return new DefaultRetention(
        Json.constant(RetentionMode.class, retention.mode()),
        Objects.requireNonNullElse(retention.days(), 0),
        Objects.requireNonNullElse(retention.years(), 0));
  }

  private static BucketApi.DefaultRetention toApi(DefaultRetention retention) {
    return new BucketApi.DefaultRetention(
        retention.mode().toString(),
        retention.days() == 0 ? null : retention.days(),
        retention.years() == 0 ? null : retention.years());
  }
}
