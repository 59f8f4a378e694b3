package dev.hapax.sdk;

import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.GatewayTransfers;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.Routes;
import dev.hapax.sdk.transport.VersionJson;
import java.net.http.HttpHeaders;
import java.util.Map;
import java.util.Optional;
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

  /** One page of up to {@code limit} entries, and at most 1,000. An empty string sets nothing. */
  public VersionPage list(
      String bucket, String prefix, String delimiter, VersionPage.Position after, int limit) {
    return retries.get(() -> {
      String path =
          "%s/versions?prefix=%s&delimiter=%s&limit=%s&after=%s%s"
              .formatted(
                  Routes.bucketPath(bucket),
                  Routes.escape(prefix),
                  Routes.escape(delimiter),
                  limit,
                  Routes.escape(after.key()),
                  after.versionId().isEmpty()
                      ? ""
                      : "&afterVersion=" + Routes.escape(after.versionId()));
      return VersionJson.page(buckets.checkedRest().json("GET", path, null));
    });
  }

  /** Every version under the prefix, fetched a page at a time. */
  public Stream<VersionInfo> listAll(String bucket, String prefix) {
    return Stream.iterate(
            Optional.of(
                list(bucket, prefix, "", VersionPage.Position.START, Limits.MAX_LIST_ENTRIES)),
            Optional::isPresent,
            page ->
                page.orElseThrow()
                    .next()
                    .map(after -> list(bucket, prefix, "", after, Limits.MAX_LIST_ENTRIES)))
        .flatMap(page -> page.orElseThrow().versions().stream());
  }

  /** The versions of one key, newest first. */
  public Stream<VersionInfo> history(String bucket, String key) {
    return listAll(bucket, key).takeWhile(it -> it.key().equals(key));
  }

  /** The key's newest version, which may be a delete marker. */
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

  /** As {@link HapaxClient#copy}, from that version of the source. */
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

  /** As {@link HapaxClient#delete}, and says which delete marker was added, if any. */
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

  /** Sets or extends it. To shorten or lift one, it must be in governance mode and be bypassed. */
  public void setRetention(
      String bucket,
      String key,
      String versionId,
      Optional<Retention> retention,
      boolean bypassGovernance) {
    lock(
        new ObjectRef(bucket, key, versionId),
        Map.of(
            "retention",
            retention.map(Retention::mode),
            "retainUntil",
            retention.map(Retention::until)),
        bypassGovernance);
  }

  /** Only a key that may manage can lift it. */
  public void setLegalHold(String bucket, String key, String versionId, boolean on) {
    lock(
        new ObjectRef(bucket, key, versionId),
        Map.of("legalHold", on),
        /* bypassGovernance= */ false);
  }

  private VersionInfo describe(ObjectRef object) {
    return retries.get(
        () -> VersionJson.version(buckets.checkedRest().json("GET", object.versionPath(), null)));
  }

  private Deletion delete(ObjectRef object, boolean bypassGovernance) {
    return retries
        .deleteAndGet(
            () -> {
              HttpHeaders answer =
                  buckets
                      .checkedRest()
                      .headers("DELETE", object.objectPath() + bypass(bypassGovernance));
              return new Deletion(
                  answer.firstValue(GatewayTransfers.VERSION_HEADER),
                  answer.firstValue("X-Hapax-Delete-Marker").isPresent());
            },
            object.versionId().isPresent() ? Reason.NO_SUCH_VERSION : Reason.NO_SUCH_OBJECT)
        .orElse(new Deletion(Optional.empty(), false));
  }

  private void lock(ObjectRef version, Map<String, ?> change, boolean bypassGovernance) {
    retries.run(() ->
        buckets
            .checkedRest()
            .json("PATCH", version.versionPath() + bypass(bypassGovernance), change));
  }

  /** It follows the version in a query. */
  private static String bypass(boolean asked) {
    return asked ? "&bypassGovernance=true" : "";
  }
}
