package dev.hapax.sdk;

import dev.hapax.api.Call;
import dev.hapax.api.ObjectApi;
import dev.hapax.api.Param;
import dev.hapax.api.json.Json;
import dev.hapax.protocol.ETags;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Retries;
import java.net.http.HttpHeaders;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The versions and delete markers of objects, in buckets of any mode. An id comes from a listing or
 * an {@link ObjectInfo}. As in S3, the id {@code "null"} names whichever version a key was last
 * given while versioning was off or suspended.
 */
public final class Versions {
  private final Buckets buckets;
  private final Retries retries;

  Versions(Buckets buckets, Retries retries) {
    this.buckets = buckets;
    this.retries = retries;
  }

  /** Lists up to {@code limit} entries, and at most 1,000. An empty string sets nothing. */
  public VersionPage list(
      String bucket, String prefix, String delimiter, VersionPage.Position after, int limit) {
    return retries.get(() -> {
      var call =
          listing(bucket, after).query(Param.PREFIX, prefix).query(Param.DELIMITER, delimiter);
      ObjectApi.VersionPage page = buckets.checkedRest().call(call.query(Param.LIMIT, limit));
      return new VersionPage(
          page.versions().stream().map(Versions::infoOf).toList(), page.prefixes(), nextOf(page));
    });
  }

  /** Lists every version under the prefix, fetched a page at a time. */
  public Stream<VersionInfo> listAll(String bucket, String prefix) {
    Function<VersionPage.Position, VersionPage> fetch =
        after -> list(bucket, prefix, "", after, Limits.MAX_LIST_ENTRIES);
    return Pages.from(fetch.apply(VersionPage.Position.START), page -> page.next().map(fetch))
        .flatMap(page -> page.versions().stream());
  }

  /** Lists the versions of one key, newest first. */
  public Stream<VersionInfo> history(String bucket, String key) {
    return listAll(bucket, key).takeWhile(it -> it.key().equals(key));
  }

  /** Returns the key's newest version, which may be a delete marker. */
  public VersionInfo latest(String bucket, String key) {
    return describe(new ObjectRef(bucket, key));
  }

  public VersionInfo describe(String bucket, String key, String versionId) {
    return describe(new ObjectRef(bucket, key, versionId));
  }

  public ObjectStream get(String bucket, String key, String versionId) {
    return get(bucket, key, versionId, 0, Long.MAX_VALUE);
  }

  /** The range is cut to the version's size. */
  public ObjectStream get(String bucket, String key, String versionId, long start, long length) {
    return new ObjectStream(buckets, retries, new ObjectRef(bucket, key, versionId), start, length);
  }

  public ObjectInfo head(String bucket, String key, String versionId) {
    try (ObjectStream nothing = get(bucket, key, versionId, 0, 0)) {
      return nothing.info();
    }
  }

  /** Copies as {@link HapaxClient#copy} does, from that version of the source. */
  public ObjectInfo copy(
      String sourceBucket,
      String sourceKey,
      String versionId,
      String bucket,
      String key,
      CopyOptions options) {
    var source = new ObjectRef(sourceBucket, sourceKey, versionId);
    return retries.get(() -> buckets.copy(source, bucket, key, options));
  }

  /**
   * Makes a copy of that version the key's current one, and keeps all the others. So it needs no
   * right to delete, and no lock is in its way. Refuses unless versioning is enabled.
   */
  public ObjectInfo restore(String bucket, String key, String versionId) {
    Versioning versioning = new BucketSettings(buckets, retries).protection(bucket).versioning();
    if (versioning != Versioning.ENABLED) {
      throw Failures.of(
          new Refusal(
              Reason.CONFLICT,
              "the bucket's versioning is %s, so a restore could destroy the key's null version; enable it first"
                  .formatted(versioning)));
    }
    return copy(bucket, key, versionId, bucket, key, CopyOptions.NONE);
  }

  /** Removes the delete markers that hide the key's newest content, and returns that version. */
  public VersionInfo undelete(String bucket, String key) {
    if (!latest(bucket, key).deleteMarker()) {
      throw Failures.of(new Refusal(Reason.CONFLICT, "the object is not deleted"));
    }
    if (history(bucket, key).allMatch(VersionInfo::deleteMarker)) {
      throw Failures.of(
          new Refusal(Reason.NO_SUCH_VERSION, "the key has only delete markers left"));
    }
    history(bucket, key)
        .takeWhile(VersionInfo::deleteMarker)
        .forEach(marker -> delete(bucket, key, marker.versionId()));
    return latest(bucket, key);
  }

  /**
   * Deletes as {@link HapaxClient#delete} does, and returns the delete marker, if one was added.
   */
  public Deletion deleteCurrent(String bucket, String key) {
    return delete(new ObjectRef(bucket, key), /* bypassGovernance= */ false);
  }

  /** Destroys the version or marker. If it was the latest, the one before it takes its place. */
  public Deletion delete(String bucket, String key, String versionId) {
    return delete(bucket, key, versionId, /* bypassGovernance= */ false);
  }

  /** Only a key that may manage can bypass a retention in governance mode. */
  public Deletion delete(String bucket, String key, String versionId, boolean bypassGovernance) {
    return delete(new ObjectRef(bucket, key, versionId), bypassGovernance);
  }

  /** Sets or extends a retention. Shortening or lifting one needs governance mode and a bypass. */
  public void setRetention(
      String bucket,
      String key,
      String versionId,
      Optional<Retention> retention,
      boolean bypassGovernance) {
    var change =
        new ObjectApi.VersionLock(
            Optional.of(retention.map(it -> it.mode().toString())),
            Optional.of(retention.map(Retention::until)),
            Optional.empty());
    lock(new ObjectRef(bucket, key, versionId), change, bypassGovernance);
  }

  /** Sets or lifts a legal hold. Only a key that may manage can lift one. */
  public void setLegalHold(String bucket, String key, String versionId, boolean on) {
    var change = new ObjectApi.VersionLock(Optional.empty(), Optional.empty(), Optional.of(on));
    lock(new ObjectRef(bucket, key, versionId), change, /* bypassGovernance= */ false);
  }

  private VersionInfo describe(ObjectRef object) {
    return retries.get(
        () -> infoOf(buckets.checkedRest().call(object.call(ObjectApi.GET_VERSION))));
  }

  private Deletion delete(ObjectRef object, boolean bypassGovernance) {
    Supplier<Deletion> attempt =
        () -> {
          var call =
              object.call(ObjectApi.DELETE_OBJECT).query(Param.BYPASS_GOVERNANCE, bypassGovernance);
          HttpHeaders answer = buckets.checkedRest().run(call).headers();
          return new Deletion(
              answer.firstValue(Param.VERSION_ID.wireName()),
              answer.firstValue(Param.DELETE_MARKER.wireName()).isPresent());
        };
    Reason gone = object.versionId().isPresent() ? Reason.NO_SUCH_VERSION : Reason.NO_SUCH_OBJECT;
    return retries.deleteAndGet(attempt, gone).orElse(new Deletion(Optional.empty(), false));
  }

  private void lock(ObjectRef version, ObjectApi.VersionLock change, boolean bypassGovernance) {
    retries.run(() -> {
      var call = version.call(ObjectApi.LOCK_VERSION).with(change);
      buckets.checkedRest().run(call.query(Param.BYPASS_GOVERNANCE, bypassGovernance));
    });
  }

  static Call<Void, ObjectApi.VersionPage> listing(String bucket, VersionPage.Position after) {
    return ObjectApi.LIST_VERSIONS
        .at(bucket)
        .query(Param.AFTER, after.key())
        .query(Param.AFTER_VERSION, after.versionId());
  }

  static Optional<VersionPage.Position> nextOf(ObjectApi.VersionPage page) {
    String version = Objects.requireNonNullElse(page.nextVersion(), "");
    return Optional.ofNullable(page.next()).map(key -> new VersionPage.Position(key, version));
  }

  static VersionInfo infoOf(ObjectApi.Version listed) {
    // A listed "null" would be an id that no read can hold the host to.
    VersionId id =
        VersionIds.parse(listed.version())
            .filter(it -> !it.getVersion().isEmpty())
            .orElseThrow(Json::unexpected);
    Optional<Instant> until = Optional.ofNullable(listed.retainUntil());
    return new VersionInfo(
        listed.key(),
        VersionIds.text(id),
        listed.latest(),
        listed.deleteMarker(),
        listed.nullVersion(),
        listed.size(),
        listed.deleteMarker() ? Optional.empty() : Optional.of(ETags.of(id.getVersion())),
        listed.modified(),
        Optional.ofNullable(listed.retention())
            .map(it -> Json.constant(RetentionMode.class, it))
            .map(mode -> new Retention(mode, until.orElseThrow(Json::unexpected))),
        listed.legalHold());
  }
}
