package dev.hapax.ingest.operations.access;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Route;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Scope.Action;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.ObjectName;

/**
 * The tenant that a request speaks for, and what its key may do.
 *
 * @param hasOnlyLink whether the caller holds only a signed URL or form, and not the key
 */
public record Caller(
    ByteString tenantId, Route route, String keyId, Scope scope, boolean hasOnlyLink) {
  public Caller(ByteString tenantId, Route route, String keyId, Scope scope) {
    this(tenantId, route, keyId, scope, false);
  }

  /** Returns whether an identity provider vouches for the caller. Its key id is then a subject. */
  public boolean isFederated() {
    return keyId.startsWith(Limits.OIDC_PREFIX);
  }

  /** Returns the subject of a federated caller. */
  public String subject() {
    return keyId.substring(Limits.OIDC_PREFIX.length());
  }

  /** Returns the caller's name for the audit log. */
  public String actor() {
    return isFederated() ? keyId : "key:" + keyId;
  }

  public ObjectName object(String bucket, String key) {
    return ObjectName.newBuilder().setTenantId(tenantId).setBucket(bucket).setKey(key).build();
  }

  public boolean maySeeBucket(String bucket) {
    return scope.getBucketsCount() == 0 || scope.getBucketsList().contains(bucket);
  }

  public boolean may(Action action) {
    return scope.getActionsCount() == 0 || scope.getActionsList().contains(action);
  }

  public Caller withOnlyLink() {
    return new Caller(tenantId, route, keyId, scope, true);
  }

  /**
   * Returns an id that separates this caller's uploads from data that the caller must not test
   * guesses against. The id is empty if the caller may read all of its tenant's data.
   */
  public ByteString limitedSender() {
    if (hasOnlyLink) {
      return Bytes.randomId();
    }
    boolean seesAll =
        scope.getBucketsCount() == 0 && scope.getPrefixesCount() == 0 && may(Action.READ);
    return seesAll ? ByteString.EMPTY : ByteString.copyFromUtf8(keyId);
  }

  public void requireSees(String bucket) {
    Refusal.forbidUnless(maySeeBucket(bucket), "the key is limited to other buckets");
  }

  /** Requires that the action is allowed on at least some keys of the bucket. */
  public void requireIn(Action action, String bucket) {
    requireSees(bucket);
    if (!may(action)) {
      throw new Refusal(Reason.FORBIDDEN, "the key may not " + Enums.dashed(action));
    }
  }

  /** Requires the action on every key with this prefix. An empty prefix is the whole bucket. */
  public void require(Action action, String bucket, String key) {
    requireIn(action, bucket);
    if (scope.getPrefixesCount() > 0
        && scope.getPrefixesList().stream().noneMatch(key::startsWith)) {
      throw new Refusal(Reason.FORBIDDEN, "the key is limited to other prefixes");
    }
  }

  public void require(Action action, ObjectName name) {
    require(action, name.getBucket(), name.getKey());
  }

  /** A condition's outcome reveals something about the object, even if nothing is written. */
  public void requireMayCompare() {
    Refusal.forbidUnless(
        may(Action.READ),
        "a condition on an object's ETag, size or time needs a key that may read");
  }

  /** The versions in these conditions are random, so only a time can be guessed. */
  public Conditions checked(Conditions conditions) {
    if (conditions.hasUnmodifiedSinceSeconds()) {
      requireMayCompare();
    }
    return conditions;
  }

  /** A machine that has been broken into must not be able to overwrite its earlier backups. */
  public Conditions forWriteTo(ObjectName name, Conditions asked) {
    boolean isOfBackup =
        name.getUploadId().isEmpty() && name.getKey().startsWith(Limits.BACKUP_PREFIX);
    return asked.toBuilder().setMayNotReplace(isOfBackup && !may(Action.DELETE)).build();
  }

  public void requireEveryBucket() {
    Refusal.forbidUnless(
        scope.getBucketsCount() == 0 && scope.getPrefixesCount() == 0,
        "this needs a key that is limited to no bucket or prefix");
  }

  /** A key with any limit could escape that limit by making another key. */
  public void requireNoLimits() {
    Refusal.forbidUnless(
        isFederated() || scope.equals(Scope.getDefaultInstance()),
        "this needs a key without limits or expiry");
  }
}
