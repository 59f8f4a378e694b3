package dev.hapax.catalog;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand.Bypass;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.Recipe;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/**
 * The rules of object lock. Each lock is also indexed by its tenant and its end, so that the
 * removal of a tenant can find an active lock without reading every object.
 */
final class Locks {
  private static final ByteString COMPLIANCE = CatalogTables.text("c");
  private static final ByteString GOVERNANCE = CatalogTables.text("g");
  private static final ByteString LEGAL_HOLD = CatalogTables.text("h");

  /** A command's date, how much earlier the true date may be, and the locks that it may bypass. */
  record CommandContext(long millis, long doubtMillis, Bypass bypass) {
    long earliestMillis() {
      return millis - doubtMillis;
    }

    boolean isBoundBy(Retention retention) {
      return retention.getMode() != Retention.Mode.NONE
          && retention.getUntilMillis() > earliestMillis()
          && (retention.getMode() != Retention.Mode.GOVERNANCE || bypass != Bypass.GOVERNANCE);
    }
  }

  private Locks() {}

  static void requireEnabled(Bucket bucket) {
    Refusal.require(bucket.hasLock(), "the bucket does not have object lock");
  }

  static void requireEnabledFor(VersionState versionState, Bucket bucket) {
    if (versionState.hasRetention() || versionState.getLegalHold()) {
      requireEnabled(bucket);
    }
  }

  /** Returns the state of a new version, with the bucket's retention unless it has its own. */
  static VersionState ofNew(Recipe recipe, Bucket bucket) {
    VersionState asked = recipe.getVersionState();
    requireEnabledFor(asked, bucket);
    ObjectLock lock = bucket.getLock();
    if (asked.hasRetention() || lock.getMode() == Retention.Mode.NONE) {
      return asked;
    }
    Instant until =
        Instant.ofEpochMilli(recipe.getModifiedMillis())
            .atOffset(ZoneOffset.UTC)
            .plusYears(lock.getYears())
            .plusDays(lock.getDays())
            .toInstant();
    return asked.toBuilder()
        .setRetention(
            Retention.newBuilder().setMode(lock.getMode()).setUntilMillis(until.toEpochMilli()))
        .build();
  }

  static void requireRemovable(VersionState versionState, CommandContext context) {
    if (versionState.getLegalHold()) {
      throw new Refusal(Reason.LOCKED, "the version is under a legal hold");
    }
    if (context.isBoundBy(versionState.getRetention())) {
      throw retained(versionState.getRetention(), context);
    }
  }

  /** An active retention can only be extended. */
  static void requireChangeable(Retention old, Retention next, CommandContext context) {
    if (context.isBoundBy(old)
        && (next.getMode() != old.getMode() || next.getUntilMillis() < old.getUntilMillis())) {
      throw retained(old, context);
    }
  }

  static void requireNoneOf(StateView state, ByteString tenantId, CommandContext context) {
    if (context.bypass() != Bypass.EVERY_LOCK
        && holdsAny(state, tenantId.concat(COMPLIANCE), context)) {
      throw new Refusal(
          Reason.LOCKED, "the tenant has versions that are retained in compliance mode");
    }
    if (context.bypass() == Bypass.NO_LOCK
        && (holdsAny(state, tenantId.concat(GOVERNANCE), context)
            || holdsAny(state, tenantId.concat(LEGAL_HOLD), context))) {
      throw new Refusal(
          Reason.LOCKED,
          "the tenant has versions under a legal hold or retained in governance mode; the removal can be told to bypass those");
    }
  }

  static void addToIndex(State state, ByteString tenantId, Recipe version) {
    keysOf(tenantId, version)
        .forEach(key -> CatalogTables.LOCKS.put(state, key, None.getDefaultInstance()));
  }

  static void removeFromIndex(State state, ByteString tenantId, Recipe version) {
    keysOf(tenantId, version).forEach(key -> CatalogTables.LOCKS.delete(state, key));
  }

  private static boolean holdsAny(StateView state, ByteString kind, CommandContext context) {
    return !CatalogTables.LOCKS
        .page(state, kind, kind.concat(Bytes.of(Math.max(0, context.earliestMillis()) + 1)), 1)
        .isEmpty();
  }

  private static List<ByteString> keysOf(ByteString tenantId, Recipe version) {
    List<ByteString> locks = new ArrayList<>();
    Retention retention = version.getVersionState().getRetention();
    if (retention.getMode() != Retention.Mode.NONE) {
      ByteString kind = retention.getMode() == Retention.Mode.GOVERNANCE ? GOVERNANCE : COMPLIANCE;
      locks.add(kind.concat(Bytes.of(Math.max(0, retention.getUntilMillis()))));
    }
    if (version.getVersionState().getLegalHold()) {
      locks.add(LEGAL_HOLD.concat(Bytes.of(Long.MAX_VALUE)));
    }
    return locks.stream().map(lock -> tenantId.concat(lock).concat(version.getVersion())).toList();
  }

  private static Refusal retained(Retention retention, CommandContext context) {
    return new Refusal(
        Reason.LOCKED,
        "the version is retained in %s mode until %s%s"
            .formatted(
                Enums.dashed(retention.getMode()),
                Instant.ofEpochMilli(retention.getUntilMillis()),
                retention.getUntilMillis() > context.millis()
                    ? ""
                    : "; the server's date has jumped, and counts within two hours if it stays"));
  }
}
