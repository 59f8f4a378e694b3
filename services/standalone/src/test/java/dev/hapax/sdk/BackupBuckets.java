package dev.hapax.sdk;

import dev.hapax.sdk.backup.store.BackupBucket;

/** Gives tests the SDK's own view of a bucket of backups, which is not part of its public API. */
public final class BackupBuckets {
  private BackupBuckets() {}

  public static BackupBucket of(HapaxClient client, String name) {
    return new RemoteBucket(client, name);
  }
}
