package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.BucketSettings;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.protocol.keys.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The commands on buckets. */
final class BucketCommands {
  static final int MAX_BUCKETS = 10_000;

  private final State state;
  private final UploadCommands uploads;

  BucketCommands(State state, UploadCommands uploads) {
    this.state = state;
    this.uploads = uploads;
  }

  /** Returns false if the bucket exists already. */
  boolean create(CatalogCommand.CreateBucket command) {
    ByteString tenantId = CatalogTables.tenant(state, command.getTenantId()).getId();
    Bucket bucket = command.getBucket();
    ByteString key = CatalogTables.bucketKey(tenantId, bucket.getName());
    Optional<Bucket> existing = CatalogTables.BUCKETS.find(state, key);
    if (existing.isPresent()) {
      if (existing.get().getMode() != bucket.getMode()) {
        throw new Refusal(Reason.ALREADY_EXISTS, "the bucket exists, with another mode");
      }
      if (bucket.hasLock() && !existing.get().hasLock()) {
        throw new Refusal(Reason.ALREADY_EXISTS, "the bucket exists, without object lock");
      }
      return false;
    }
    if (CatalogTables.usage(state, tenantId).getBuckets() >= MAX_BUCKETS) {
      throw new Refusal(Reason.QUOTA_EXCEEDED, "a tenant has at most " + MAX_BUCKETS + " buckets");
    }
    CatalogTables.BUCKETS.put(
        state,
        key,
        bucket.hasLock() ? bucket.toBuilder().setVersioning(Versioning.ENABLED).build() : bucket);
    CatalogTables.addUsage(state, tenantId, Usage.newBuilder().setBuckets(1));
    return true;
  }

  /** Deletes an empty bucket, and aborts its unfinished uploads. */
  void delete(CatalogCommand.DeleteBucket command) {
    ByteString tenantId = command.getTenantId();
    String name = CatalogTables.bucket(state, tenantId, command.getBucket()).getName();
    ByteString contents = CatalogTables.objectPrefix(tenantId, name);
    if (!CatalogTables.OBJECTS.page(state, contents, contents, 1).isEmpty()) {
      throw new Refusal(Reason.BUCKET_NOT_EMPTY, "the bucket " + name + " still holds objects");
    }
    if (!CatalogTables.VERSIONS.page(state, contents, contents, 1).isEmpty()) {
      throw new Refusal(
          Reason.BUCKET_NOT_EMPTY,
          "the bucket " + name + " still holds old versions or delete markers");
    }
    uploads.dropAllIn(contents);
    CatalogTables.SETTINGS.delete(state, CatalogTables.bucketKey(tenantId, name));
    CatalogTables.BUCKETS.delete(state, CatalogTables.bucketKey(tenantId, name));
    CatalogTables.addUsage(state, tenantId, Usage.newBuilder().setBuckets(-1));
  }

  void configure(CatalogCommand.ConfigureBucket command) {
    Bucket bucket = CatalogTables.bucket(state, command.getTenantId(), command.getBucket());
    ByteString key = CatalogTables.bucketKey(command.getTenantId(), bucket.getName());
    BucketChange change = command.getChange();
    switch (change.getChangeCase()) {
      case VERSIONING -> {
        Refusal.require(
            change.getVersioning() == Versioning.ENABLED
                || change.getVersioning() == Versioning.SUSPENDED,
            "versioning can be enabled or suspended, and never turned off");
        if (bucket.hasLock() && change.getVersioning() != Versioning.ENABLED) {
          throw new Refusal(Reason.CONFLICT, "a bucket with object lock keeps its versioning");
        }
        CatalogTables.BUCKETS.put(
            state,
            key,
            bucket.toBuilder()
                .setVersioning(change.getVersioning())
                .setShowsMfaDelete(bucket.getShowsMfaDelete() || change.getShowsMfaDelete())
                .build());
      }
      case LOCK -> {
        if (bucket.getVersioning() != Versioning.ENABLED) {
          throw new Refusal(Reason.CONFLICT, "object lock needs versioning to be enabled");
        }
        CatalogTables.BUCKETS.put(state, key, bucket.toBuilder().setLock(change.getLock()).build());
      }
      case TAGS -> set(key, it -> it.setTags(change.getTags()));
      case CORS -> set(key, it -> it.setCors(change.getCors()));
      case LIFECYCLE -> set(key, it -> it.setLifecycle(change.getLifecycle()));
      case ENCRYPTION ->
          set(
              key,
              it ->
                  it.setEncryption(change.getEncryption())
                      .setEncryptionOptions(change.getEncryptionOptions()));
      case CHANGE_NOT_SET -> throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown bucket setting");
    }
  }

  void changeKeys(CatalogCommand.ChangeBucketKeys command) {
    ByteString tenantId = command.getTenantId();
    Bucket bucket = CatalogTables.bucket(state, tenantId, command.getBucket());
    Refusal.require(bucket.getMode() != Mode.GATEWAY, "a gateway bucket has no client key");
    KeyRefs.requireCurrent(bucket, command.getCurrentId());
    List<KeyRef> older = new ArrayList<>(bucket.getOlderKeysList());
    older.removeIf(it -> command.getUnusedIdsList().contains(it.getId()));
    Bucket.Builder changed = bucket.toBuilder();
    if (command.hasNext()) {
      KeyRef next = command.getNext();
      older.addFirst(KeyRefs.currentOf(bucket));
      Refusal.require(
          older.stream().noneMatch(it -> it.getId().equals(next.getId())),
          "the bucket has had that key before");
      if (older.size() > Limits.MAX_OLDER_KEYS) {
        throw new Refusal(
            Reason.CONFLICT,
            "the bucket's versions are under %d older keys already; wait for their locks to end"
                .formatted(Limits.MAX_OLDER_KEYS));
      }
      // The parts of unfinished uploads are under the key that is being replaced.
      uploads.dropAllIn(CatalogTables.objectPrefix(tenantId, bucket.getName()));
      changed.setKeyId(next.getId()).setKeySalt(next.getSalt());
    }
    CatalogTables.BUCKETS.put(
        state,
        CatalogTables.bucketKey(tenantId, bucket.getName()),
        changed.clearOlderKeys().addAllOlderKeys(older).build());
  }

  private void set(ByteString key, UnaryOperator<BucketSettings.Builder> change) {
    BucketSettings old =
        CatalogTables.SETTINGS.find(state, key).orElse(BucketSettings.getDefaultInstance());
    CatalogTables.SETTINGS.put(state, key, change.apply(old.toBuilder()).build());
  }
}
