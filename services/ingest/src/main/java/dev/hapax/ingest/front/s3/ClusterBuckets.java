package dev.hapax.ingest.front.s3;

import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.BucketSettings;
import dev.hapax.protocol.bucket.Cors;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.s3.store.BucketStore;
import java.util.List;

/** Serves a caller's buckets to the S3 front, which makes only gateway buckets. */
record ClusterBuckets(Buckets buckets, Caller caller) implements BucketStore {
  @Override
  public List<Bucket> list() {
    return buckets.list(caller);
  }

  @Override
  public void requireExists(String name) {
    var _ = find(name);
  }

  @Override
  public Bucket find(String name) {
    return buckets.find(caller, name).getBucket();
  }

  @Override
  public BucketSettings settings(String name) {
    return buckets.settings(caller, name);
  }

  @Override
  public Lifecycle lifecycle(String name) {
    return settings(name).getLifecycle();
  }

  @Override
  public Cors cors(String name) {
    return buckets.find(caller, name).getSettings().getCors();
  }

  @Override
  public void create(String name, String region, boolean withLock) {
    Bucket.Builder bucket =
        Bucket.newBuilder().setName(name).setMode(Mode.GATEWAY).setRegion(region);
    buckets.create(caller, withLock ? bucket.setLock(ObjectLock.getDefaultInstance()) : bucket);
  }

  @Override
  public void delete(String name) {
    buckets.delete(caller, name);
  }

  @Override
  public void configure(String name, BucketChange change) {
    buckets.configure(caller, name, change);
  }
}
