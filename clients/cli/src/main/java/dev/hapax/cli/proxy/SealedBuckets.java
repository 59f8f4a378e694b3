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
import dev.hapax.sdk.HapaxClient;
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
    throw noSettings();
  }

  @Override
  public BucketSettings settings(String name) {
    throw noSettings();
  }

  @Override
  public Lifecycle lifecycle(String name) {
    throw noSettings();
  }

  @Override
  public Cors cors(String name) {
    return Cors.getDefaultInstance();
  }

  @Override
  public void create(String name, String region, boolean withLock) {
    if (withLock) {
      throw noSettings();
    }
    // Tools ask before each upload.
    if (list().stream().noneMatch(it -> it.getName().equals(name))) {
      SealedStore.call(() -> client.createBucket(name, BucketMode.SEALED));
    }
  }

  @Override
  public void delete(String name) {
    requireExists(name);
    SealedStore.run(() -> client.deleteBucket(name));
  }

  @Override
  public void configure(String name, BucketChange change) {
    throw noSettings();
  }

  private static Refusal noSettings() {
    return SealedStore.lacks(
        "bucket settings; the server's own S3 port has them, for sealed buckets too");
  }
}
