package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.state.Table;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;

/** Everything in a catalog partition's state, apart from {@link AppliedCommands}. */
final class CatalogTables {
  /** By name. */
  static final Table<Zone> ZONES = new Table<>('z', Format.ZONE, Zone.parser());

  /** By id. */
  static final Table<Tenant> TENANTS = new Table<>('t', Format.TENANT, Tenant.parser());

  /** The same records by name. */
  static final Table<Tenant> TENANT_NAMES = new Table<>('n', Format.TENANT, Tenant.parser());

  /** By key id. */
  static final Table<Credential> CREDENTIALS =
      new Table<>('k', Format.CREDENTIAL, Credential.parser());

  /** By tenant id; the empty key has the partition's sum. */
  static final Table<Usage> USAGE = new Table<>('u', Format.USAGE, Usage.parser());

  /** By tenant id and name. */
  static final Table<Bucket> BUCKETS = new Table<>('b', Format.BUCKET, Bucket.parser());

  /** By {@link #objectPrefix} and key. */
  static final Table<Recipe> OBJECTS = new Table<>('o', Format.RECIPE, Recipe.parser());

  private CatalogTables() {}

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

  static Tenant tenant(StateView state, ByteString id) {
    return TENANTS
        .find(state, id)
        .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, "no such tenant"));
  }

  static Bucket bucket(StateView state, ByteString tenantId, String name) {
    return BUCKETS
        .find(state, bucketKey(tenantId, name))
        .orElseThrow(() -> new Refusal(Reason.NO_SUCH_BUCKET, "there is no bucket " + name));
  }

  static Usage usage(StateView state, ByteString tenantId) {
    return USAGE.find(state, tenantId).orElse(Usage.getDefaultInstance());
  }

  static void addUsage(State state, ByteString tenantId, long bytes, int objects, int buckets) {
    for (ByteString key : List.of(tenantId, ByteString.EMPTY)) {
      Usage old = usage(state, key);
      USAGE.put(
          state,
          key,
          Usage.newBuilder()
              .setLogicalBytes(old.getLogicalBytes() + bytes)
              .setObjects(old.getObjects() + objects)
              .setBuckets(old.getBuckets() + buckets)
              .build());
    }
  }
}
