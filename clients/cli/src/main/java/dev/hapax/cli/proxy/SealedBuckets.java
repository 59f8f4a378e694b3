package dev.hapax.cli.proxy;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.BucketSettings;
import dev.hapax.protocol.bucket.Cors;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.s3.store.BucketStore;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.BucketProtection;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.Versioning;
import java.util.List;

/** The tenant's sealed and client-encrypted buckets. The proxy shows and touches no others. */
record SealedBuckets(HapaxClient client) implements BucketStore {
  @Override
  public List<Bucket> list() {
    return SealedStore.call(client::buckets).stream()
        .filter(it -> it.mode() != BucketMode.GATEWAY)
        .map(it ->
            Bucket.newBuilder()
                .setName(it.name())
                .setCreatedMillis(it.created().toEpochMilli())
                .build())
        .toList();
  }

  @Override
  public void requireExists(String name) {
    if (list().stream().noneMatch(it -> it.getName().equals(name))) {
      throw new Refusal(
          Reason.NO_SUCH_BUCKET, "there is no sealed or client-encrypted bucket " + name);
    }
  }

  @Override
  public Bucket find(String name) {
    requireExists(name);
    BucketProtection protection = SealedStore.call(() -> client.bucketSettings().protection(name));
    Bucket.Builder bucket =
        Bucket.newBuilder()
            .setName(name)
            .setVersioning(
                dev.hapax.protocol.bucket.Versioning.valueOf(protection.versioning().name()));
    if (protection.objectLock()) {
      bucket.setLock(VersionMapping.lockOf(protection.defaultRetention()));
    }
    return bucket.build();
  }

  @Override
  public BucketSettings settings(String name) {
    throw otherSettings();
  }

  @Override
  public Lifecycle lifecycle(String name) {
    requireExists(name);
    return LifecycleMapping.fromSdk(
        SealedStore.call(() -> client.bucketSettings().lifecycle(name)));
  }

  @Override
  public Cors cors(String name) {
    return Cors.getDefaultInstance();
  }

  @Override
  public void create(String name, String region, boolean withLock) {
    // Tools try to create the bucket before each upload.
    if (list().stream().noneMatch(it -> it.getName().equals(name))) {
      SealedStore.call(() ->
          withLock
              ? client.createBucketWithObjectLock(name, BucketMode.SEALED)
              : client.createBucket(name, BucketMode.SEALED));
    } else if (withLock && !find(name).hasLock()) {
      throw new Refusal(Reason.ALREADY_EXISTS, "the bucket exists, without object lock");
    }
  }

  @Override
  public void delete(String name) {
    requireExists(name);
    SealedStore.run(() -> client.deleteBucket(name));
  }

  @Override
  public void configure(String name, BucketChange change) {
    requireExists(name);
    var settings = client.bucketSettings();
    SealedStore.run(() -> {
      switch (change.getChangeCase()) {
        case VERSIONING ->
            settings.setVersioning(name, Versioning.valueOf(change.getVersioning().name()));
        case LOCK -> settings.setObjectLock(name, VersionMapping.toSdk(change.getLock()));
        case LIFECYCLE ->
            settings.setLifecycle(name, LifecycleMapping.toSdk(change.getLifecycle()));
        case TAGS, CORS, ENCRYPTION, CHANGE_NOT_SET -> throw otherSettings();
      }
    });
  }

  private static Refusal otherSettings() {
    return SealedStore.notImplemented(
        "a bucket's tags, CORS rules or default encryption; the server's own S3 port has them");
  }
}
