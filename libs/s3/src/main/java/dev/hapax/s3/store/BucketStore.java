package dev.hapax.s3.store;

import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.BucketSettings;
import dev.hapax.protocol.bucket.Cors;
import dev.hapax.protocol.bucket.Lifecycle;
import dev.hapax.protocol.catalog.Bucket;
import java.util.List;

/** A tenant's buckets. */
public interface BucketStore {
  /** Returns the buckets in the order of their names. */
  List<Bucket> list();

  void requireExists(String name);

  /** Returns the bucket with its versioning and object lock. */
  Bucket find(String name);

  /** Returns the bucket's tags, CORS rules and default encryption. */
  BucketSettings settings(String name);

  Lifecycle lifecycle(String name);

  /** Unlike the other settings, for any key that may use the bucket. */
  Cors cors(String name);

  /** One that is there already stays as it is. The region may be empty. */
  void create(String name, String region, boolean withLock);

  void delete(String name);

  void configure(String name, BucketChange change);
}
