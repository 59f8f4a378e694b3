package dev.hapax.cli.proxy;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.Retention.Mode;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.ObjectStore;
import dev.hapax.sdk.DefaultRetention;
import dev.hapax.sdk.Deletion;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.RetentionMode;
import dev.hapax.sdk.VersionInfo;
import java.time.Instant;
import java.util.Optional;

/** Translates versions and locks between the S3 front and the SDK. */
final class VersionMapping {
  private VersionMapping() {}

  static VersionId idOf(String text) {
    return VersionIds.parse(text)
        .orElseThrow(() -> Refusal.damaged("the server gave a malformed version id"));
  }

  static Entry entryOf(VersionInfo version) {
    VersionId id = idOf(version.versionId());
    VersionState.Builder versionState =
        VersionState.newBuilder()
            .setSequence(id.getSequence())
            .setVersioned(!version.nullVersion())
            .setMarker(version.deleteMarker())
            .setLegalHold(version.legalHold());
    version
        .retention()
        .ifPresent(it ->
            versionState
                .getRetentionBuilder()
                .setMode(Mode.valueOf(it.mode().name()))
                .setUntilMillis(it.until().toEpochMilli()));
    return new Entry(
        version.key(),
        id.getVersion(),
        version.size(),
        version.modified().toEpochMilli(),
        Digests.getDefaultInstance(),
        versionState.build());
  }

  /** The answer to a write or delete has an id unless that is a null version. */
  static VersionState versionStateOf(Optional<String> versionId) {
    return VersionState.newBuilder()
        .setVersioned(versionId.isPresent())
        .setSequence(versionId.map(it -> idOf(it).getSequence()).orElse(0L))
        .build();
  }

  static ObjectStore.Deleted deletedOf(Deletion deletion) {
    return new ObjectStore.Deleted(
        idOf(deletion.versionId().orElse(VersionIds.NULL)).getVersion(),
        versionStateOf(deletion.versionId()).toBuilder()
            .setMarker(deletion.deleteMarker())
            .build());
  }

  static Optional<Retention> toSdk(dev.hapax.protocol.object.Retention retention) {
    return modeOf(retention.getMode())
        .map(it -> new Retention(it, Instant.ofEpochMilli(retention.getUntilMillis())));
  }

  static Optional<DefaultRetention> toSdk(ObjectLock lock) {
    return modeOf(lock.getMode())
        .map(it -> new DefaultRetention(it, lock.getDays(), lock.getYears()));
  }

  static ObjectLock lockOf(Optional<DefaultRetention> retention) {
    ObjectLock.Builder lock = ObjectLock.newBuilder();
    retention.ifPresent(
        it -> lock.setMode(Mode.valueOf(it.mode().name())).setDays(it.days()).setYears(it.years()));
    return lock.build();
  }

  private static Optional<RetentionMode> modeOf(Mode mode) {
    return mode == Mode.NONE ? Optional.empty() : Optional.of(RetentionMode.valueOf(mode.name()));
  }
}
