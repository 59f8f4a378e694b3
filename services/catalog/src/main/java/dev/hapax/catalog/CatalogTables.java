package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.BucketSettings;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Hold;
import dev.hapax.protocol.catalog.Meter;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.catalog.Partition;
import dev.hapax.protocol.catalog.Purge;
import dev.hapax.protocol.catalog.SnapshotValue;
import dev.hapax.protocol.catalog.StagedVersion;
import dev.hapax.protocol.catalog.StagingQueue;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.catalog.UsageOrBuilder;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.jobs.DamagedObjects;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.SizeSample;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;
import java.util.Optional;

/**
 * Everything in a catalog partition's state, apart from {@link AppliedCommands}. A checkpoint holds
 * the tables from b to z.
 */
final class CatalogTables {
  /** The key is the zone's name. */
  static final Table<Zone> ZONES = new Table<>('z', Format.ZONE, Zone.parser());

  /** The key is the tenant's id. */
  static final Table<Tenant> TENANTS = new Table<>('t', Format.TENANT, Tenant.parser());

  /** This holds the same records as {@link #TENANTS}, keyed by name. */
  static final Table<Tenant> TENANT_NAMES = new Table<>('n', Format.TENANT, Tenant.parser());

  /** The key is the access key's id. */
  static final Table<Credential> CREDENTIALS =
      new Table<>('k', Format.CREDENTIAL, Credential.parser());

  /** The key is the tenant's id. The empty key holds the partition's sum. */
  static final Table<Usage> USAGE = new Table<>('u', Format.USAGE, Usage.parser());

  /** The key is the tenant's id. */
  static final Table<Meter> METERS = new Table<>('e', Format.METER, Meter.parser());

  /** The key is the tenant's id and the bucket's name. */
  static final Table<Bucket> BUCKETS = new Table<>('b', Format.BUCKET, Bucket.parser());

  /** This holds each current version that is no delete marker, under {@link #objectKey}. */
  static final Table<Recipe> OBJECTS = new Table<>('o', Format.RECIPE, Recipe.parser());

  /**
   * This holds delete markers and each version that was ever noncurrent, under {@link VersionKeys}.
   * A version that is current again stays here too, so a reader that reads the objects first misses
   * none.
   */
  static final Table<Recipe> VERSIONS = new Table<>('v', Format.RECIPE, Recipe.parser());

  /** This says which of {@link #VERSIONS} is an object's null version, under {@link #objectKey}. */
  static final Table<VersionId> NULL_VERSIONS =
      new Table<>('w', Format.VERSION_ID, VersionId.parser());

  /** The key is the tenant's id, the lock's kind, its end and the version. See {@link Locks}. */
  static final Table<None> LOCKS = new Table<>('r', Format.FLAG, None.parser());

  /** The key is {@link #bucketKey}. */
  static final Table<BucketSettings> SETTINGS =
      new Table<>('c', Format.BUCKET_SETTINGS, BucketSettings.parser());

  /** This holds the credentials again, keyed by tenant id and key id. */
  static final Table<Credential> TENANT_CREDENTIALS =
      new Table<>('i', Format.CREDENTIAL, Credential.parser());

  /** The key is the tenant's id and the hold's id. */
  static final Table<Hold> HOLDS = new Table<>('l', Format.HOLD, Hold.parser());

  /** The key is {@link #uploadKey}. */
  static final Table<Multipart> MULTIPARTS = new Table<>('m', Format.MULTIPART, Multipart.parser());

  /** The key is {@link #partKey}. */
  static final Table<Recipe> PARTS = new Table<>('p', Format.RECIPE, Recipe.parser());

  /** The only record has the empty key. */
  static final Table<StagingQueue> STAGING_QUEUE =
      new Table<>('q', Format.STAGING_QUEUE, StagingQueue.parser());

  /** The key is the version's number in the staging queue. */
  static final Table<StagedVersion> STAGED =
      new Table<>('s', Format.STAGED_VERSION, StagedVersion.parser());

  /** The key is the prefix that is being deleted. */
  static final Table<Purge> PURGES = new Table<>('g', Format.PURGE, Purge.parser());

  /** The only record has the empty key. */
  static final Table<Partition> PARTITION = new Table<>('P', Format.PARTITION, Partition.parser());

  /** The key is a snapshot's number and the key whose old value is kept. */
  static final Table<SnapshotValue> SHADOWS =
      new Table<>('S', Format.SHADOW, SnapshotValue.parser());

  /** The only record has the empty key. */
  static final Table<ClusterState> CLUSTER_STATE =
      new Table<>('L', Format.CLUSTER_STATE, ClusterState.parser());

  /** The key is the job's id. */
  static final Table<Job> JOBS = new Table<>('J', Format.JOB, Job.parser());

  /** The key is the scrub's id, then the object's tenant, bucket, key and version. */
  static final Table<DamagedObjects.Entry> DAMAGED =
      new Table<>('D', Format.DAMAGED_OBJECT, DamagedObjects.Entry.parser());

  /** The key is a span and a slot of {@link SizeHistory}. */
  static final Table<SizeSample> SIZES = new Table<>('H', Format.SIZE_SAMPLE, SizeSample.parser());

  /** The empty key holds the logical bytes that were deleted since the last cycle began. */
  static final Table<Usage> DELETED = new Table<>('X', Format.USAGE, Usage.parser());

  /** The tables whose keys start with a tenant's id. */
  static final List<Table<?>> BY_TENANT =
      List.of(
          TENANT_CREDENTIALS,
          BUCKETS,
          SETTINGS,
          HOLDS,
          MULTIPARTS,
          PARTS,
          OBJECTS,
          VERSIONS,
          NULL_VERSIONS,
          LOCKS);

  static final ByteString FIRST_CHECKPOINTED = text("b");
  static final ByteString PAST_CHECKPOINTED = text("{");

  private CatalogTables() {}

  static boolean isCheckpointed(ByteString stateKey) {
    return !stateKey.isEmpty()
        && stateKey.byteAt(0) >= FIRST_CHECKPOINTED.byteAt(0)
        && stateKey.byteAt(0) < PAST_CHECKPOINTED.byteAt(0);
  }

  /** Returns the owner of the recipe or hold under this key, or empty for any other record. */
  static Optional<ObjectName> ownerOf(ByteString stateKey, ByteString value) {
    int letter = stateKey.byteAt(0);
    boolean isVersion = letter == VERSIONS.letter() && !isMarker(value);
    if (!isVersion
        && letter != OBJECTS.letter()
        && letter != PARTS.letter()
        && letter != HOLDS.letter()) {
      return Optional.empty();
    }
    int bucketAt = 1 + Limits.ID_BYTES;
    ObjectName.Builder name = ObjectName.newBuilder().setTenantId(stateKey.substring(1, bucketAt));
    if (letter == HOLDS.letter()) {
      return Optional.of(name.build());
    }
    int bucketEnd = bucketAt;
    while (stateKey.byteAt(bucketEnd) != 0) {
      bucketEnd++;
    }
    name.setBucket(stateKey.substring(bucketAt, bucketEnd).toStringUtf8());
    ByteString rest = stateKey.substring(bucketEnd + 1);
    if (isVersion) {
      return Optional.of(name.setKey(VersionKeys.keyIn(rest)).build());
    }
    return Optional.of(
        letter == OBJECTS.letter()
            ? name.setKey(rest.toStringUtf8()).build()
            : name.setUploadId(rest.substring(0, Limits.ID_BYTES))
                .setPart(partNumberIn(rest))
                .build());
  }

  /** A record that cannot be read counts as a root, so that collection stops at it. */
  private static boolean isMarker(ByteString value) {
    try {
      Recipe recipe = Format.RECIPE.decode(value, Recipe.parser());
      return recipe.getVersionState().getMarker() && !recipe.hasRoot();
    } catch (Refusal unreadable) {
      return false;
    }
  }

  static ByteString text(String text) {
    return ByteString.copyFromUtf8(text);
  }

  static ByteString bucketKey(ByteString tenantId, String bucket) {
    Refusal.require(tenantId.size() == Limits.ID_BYTES, "a tenant id has 16 bytes");
    Refusal.require(bucket.indexOf('\0') < 0, "that is not a bucket name");
    return tenantId.concat(text(bucket));
  }

  /** No bucket name has a zero byte, so one bucket's objects never mix with another's. */
  static ByteString objectPrefix(ByteString tenantId, String bucket) {
    return bucketKey(tenantId, bucket).concat(text("\0"));
  }

  static ByteString objectKey(ObjectName name) {
    return objectPrefix(name.getTenantId(), name.getBucket()).concat(name.getKeyBytes());
  }

  static ByteString uploadKey(ObjectName name) {
    Refusal.require(name.getUploadId().size() == Limits.ID_BYTES, "an upload id has 16 bytes");
    return objectPrefix(name.getTenantId(), name.getBucket()).concat(name.getUploadId());
  }

  static ByteString partKey(ObjectName name) {
    return uploadKey(name).concat(Bytes.ofInt(name.getPart()));
  }

  static int partNumberIn(ByteString partKey) {
    return partKey.substring(partKey.size() - Integer.BYTES).asReadOnlyByteBuffer().getInt();
  }

  static Partition partition(StateView state) {
    return PARTITION.find(state, ByteString.EMPTY).orElse(Partition.getDefaultInstance());
  }

  static void requireServing(Partition partition) {
    if (partition.getRestoring()) {
      throw new Refusal(Reason.NOT_READY, "the cluster waits for hapax admin restore");
    }
  }

  static ClusterState clusterState(StateView state) {
    return CLUSTER_STATE.find(state, ByteString.EMPTY).orElse(ClusterState.getDefaultInstance());
  }

  static Multipart multipart(StateView state, ObjectName name) {
    return MULTIPARTS
        .find(state, uploadKey(name))
        .orElseThrow(() ->
            new Refusal(
                Reason.NO_SUCH_UPLOAD,
                "the bucket has no such upload: it may have been completed, aborted or abandoned"));
  }

  /** Every request of a tenant looks it up here, so a removal takes effect at once. */
  static Tenant tenant(StateView state, ByteString id) {
    return TENANTS
        .find(state, id)
        .filter(tenant -> !tenant.getRemoved())
        .orElseThrow(() -> new Refusal(Reason.UNAUTHENTICATED, "the tenant has been removed"));
  }

  static Bucket bucket(StateView state, ByteString tenantId, String name) {
    tenant(state, tenantId);
    return BUCKETS
        .find(state, bucketKey(tenantId, name))
        .orElseThrow(() -> new Refusal(Reason.NO_SUCH_BUCKET, "there is no bucket " + name));
  }

  static Usage usage(StateView state, ByteString tenantId) {
    return USAGE.find(state, tenantId).orElse(Usage.getDefaultInstance());
  }

  static void removeUsage(State state, ByteString tenantId) {
    Usage used = usage(state, tenantId);
    addUsage(
        state,
        tenantId,
        Usage.newBuilder()
            .setLogicalBytes(-used.getLogicalBytes())
            .setObjects(-used.getObjects())
            .setBuckets(-used.getBuckets())
            .setUploads(-used.getUploads())
            .setPartBytes(-used.getPartBytes())
            .setCopiedBytes(-used.getCopiedBytes()));
    USAGE.delete(state, tenantId);
    METERS.delete(state, tenantId);
  }

  static long deletedBytes(StateView state) {
    return DELETED.find(state, ByteString.EMPTY).map(Usage::getLogicalBytes).orElse(0L);
  }

  static void addDeletedBytes(State state, long bytes) {
    Usage deleted = Usage.newBuilder().setLogicalBytes(deletedBytes(state) + bytes).build();
    DELETED.put(state, ByteString.EMPTY, deleted);
  }

  static void addUsage(State state, ByteString tenantId, UsageOrBuilder change) {
    long growth = change.getLogicalBytes() + change.getPartBytes();
    if (growth < 0) {
      addDeletedBytes(state, -growth);
    }
    for (ByteString key : List.of(tenantId, ByteString.EMPTY)) {
      Usage old = usage(state, key);
      USAGE.put(
          state,
          key,
          Usage.newBuilder()
              .setLogicalBytes(old.getLogicalBytes() + change.getLogicalBytes())
              .setObjects(old.getObjects() + change.getObjects())
              .setBuckets(old.getBuckets() + change.getBuckets())
              .setUploads(old.getUploads() + change.getUploads())
              .setPartBytes(old.getPartBytes() + change.getPartBytes())
              .setCopiedBytes(old.getCopiedBytes() + change.getCopiedBytes())
              .build());
    }
  }
}
