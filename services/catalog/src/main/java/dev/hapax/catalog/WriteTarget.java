package dev.hapax.catalog;

import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Preconditions;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A key in a bucket, or a part of an upload, and what it holds now. Decides whether a write may go
 * ahead.
 */
record WriteTarget(StateView state, ObjectName name, Bucket bucket, Optional<Recipe> current) {
  static WriteTarget of(StateView state, ObjectName name) {
    Bucket bucket = CatalogTables.bucket(state, name.getTenantId(), name.getBucket());
    if (name.getUploadId().isEmpty()) {
      return new WriteTarget(
          state, name, bucket, CatalogTables.OBJECTS.find(state, CatalogTables.objectKey(name)));
    }
    Refusal.require(
        name.getPart() >= 1 && name.getPart() <= Limits.MAX_PARTS,
        "parts are numbered from 1 to " + Limits.MAX_PARTS);
    CatalogTables.multipart(state, name);
    return new WriteTarget(
        state, name, bucket, CatalogTables.PARTS.find(state, CatalogTables.partKey(name)));
  }

  boolean isPart() {
    return !name.getUploadId().isEmpty();
  }

  Recipe existing() {
    return current.orElseThrow(() -> VersionHistory.missing(false));
  }

  /** Returns the bytes that a write here frees. A version that is kept goes on counting. */
  long replacedBytes() {
    return replaced().map(Recipe::getSize).orElse(0L);
  }

  private Optional<Recipe> replaced() {
    return switch (isPart() ? Versioning.OFF : bucket.getVersioning()) {
      case OFF -> current;
      case SUSPENDED -> new VersionHistory(state, name).find(VersionId.getDefaultInstance());
      case ENABLED, UNRECOGNIZED -> Optional.empty();
    };
  }

  void check(Conditions conditions) {
    KeyRefs.requireCurrent(bucket, conditions.getBucketKeyId());
    checkVersioning(conditions);
    Preconditions.requireAll(conditions, current);
    Refusal.forbidUnless(
        !conditions.getMayNotReplace()
            || (current.isEmpty()
                && replaced().filter(it -> !it.getVersionState().getMarker()).isEmpty()),
        "only a key that may delete replaces an object of a backup");
  }

  void checkVersioning(Conditions conditions) {
    if (conditions.hasVersioning() && conditions.getVersioning() != bucket.getVersioning()) {
      throw new Refusal(
          Reason.PRECONDITION_FAILED,
          "the bucket's versioning is %s, and the request expects it %s"
              .formatted(
                  Enums.dashed(bucket.getVersioning()), Enums.dashed(conditions.getVersioning())));
    }
  }

  /** Returns the largest size that fits here. Only logical bytes count: they reveal nothing. */
  OptionalLong checkQuota(long size) {
    Tenant tenant = CatalogTables.tenant(state, name.getTenantId());
    if (tenant.getSuspended()) {
      throw new Refusal(Reason.SUSPENDED, "the tenant is suspended");
    }
    if (tenant.hasQuotaObjects()
        && !isPart()
        && replaced().filter(it -> !it.getVersionState().getMarker()).isEmpty()
        && CatalogTables.usage(state, tenant.getId()).getObjects() >= tenant.getQuotaObjects()) {
      throw new Refusal(
          Reason.QUOTA_EXCEEDED,
          "the quota of " + tenant.getQuotaObjects() + " objects is used up");
    }
    if (!tenant.hasQuotaBytes()) {
      return OptionalLong.empty();
    }
    Usage usage = CatalogTables.usage(state, tenant.getId());
    long used = usage.getLogicalBytes() + usage.getPartBytes();
    long room = Math.max(0, tenant.getQuotaBytes() - (used - replacedBytes()));
    if (size > room) {
      throw new Refusal(
          Reason.QUOTA_EXCEEDED,
          "the %s has %d bytes, and the quota of %d leaves room for %d"
              .formatted(
                  name.getMode() == Mode.VOLUME ? "volume" : "object",
                  size,
                  tenant.getQuotaBytes(),
                  room));
    }
    return OptionalLong.of(room);
  }
}
