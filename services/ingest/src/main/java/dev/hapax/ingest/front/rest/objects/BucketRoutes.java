package dev.hapax.ingest.front.rest.objects;

import com.google.protobuf.ByteString;
import dev.hapax.api.BucketApi;
import dev.hapax.api.json.Json;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.KeyRefs;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.ObjectLock;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.Bucket;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.keys.KeyRef;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.object.Retention;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The routes for a tenant's buckets, their settings, and the public ids of their keys. */
public record BucketRoutes(Buckets buckets) implements Router.Routes {
  /** This holds 1,000 lifecycle rules with every field spelled out. */
  private static final int MAX_SETTING_BYTES = 1 << 20;

  @Override
  public void addTo(Router router) {
    router.json(BucketApi.LIST_BUCKETS, this::list);
    router.json(
        BucketApi.GET_BUCKET, it -> describe(buckets.find(it.caller(), it.bucket()).getBucket()));
    router.json(BucketApi.CREATE_BUCKET, this::create);
    router.empty(BucketApi.DELETE_BUCKET, it -> buckets.delete(it.caller(), it.bucket()));
    router.empty(BucketApi.CONFIGURE_BUCKET, this::configure);
    router.json(
        BucketApi.GET_LIFECYCLE,
        it -> Lifecycles.describe(buckets.settings(it.caller(), it.bucket()).getLifecycle()));
    router.empty(BucketApi.ROTATE_BUCKET_KEY, this::addKey);
    router.empty(BucketApi.DROP_UNUSED_BUCKET_KEYS, it -> dropUnusedKeys(it.caller(), it.bucket()));
  }

  private BucketApi.BucketList list(RestRequest<Void> request) {
    return new BucketApi.BucketList(
        buckets.list(request.caller()).stream().map(BucketRoutes::describe).toList());
  }

  private BucketApi.BucketName create(RestRequest<BucketApi.NewBucket> request) {
    Bucket.Builder bucket = Bucket.newBuilder().setName(request.bucket());
    BucketApi.NewBucket body = request.body();
    bucket.setMode(Json.constant(Mode.class, body.mode()));
    Refusal.require(
        body.keyId().isEmpty() || bucket.getMode() != Mode.GATEWAY,
        "a gateway bucket has no keyId");
    Refusal.require(body.keySalt().isEmpty() || body.keyId().isPresent(), "keySalt needs keyId");
    body.keyId().ifPresent(bucket::setKeyId);
    body.keySalt().ifPresent(bucket::setKeySalt);
    if (body.objectLock()) {
      bucket.setLock(ObjectLock.getDefaultInstance());
    }
    request.setStatus(buckets.create(request.caller(), bucket) ? 201 : 200);
    return new BucketApi.BucketName(bucket.getName(), body.mode());
  }

  /** Takes one setting, since the catalog changes one at a time and half must never apply. */
  private void configure(RestRequest<BucketApi.Setting> request) {
    String bucket = request.bucket();
    BucketApi.Setting body = request.body(MAX_SETTING_BYTES);
    Set<String> given = Json.fieldsOf(body).keySet();
    Refusal.require(given.size() == 1, "give exactly one of versioning, lock, lifecycle");
    BucketChange.Builder change = BucketChange.newBuilder();
    body.versioning().ifPresent(it -> change.setVersioning(Json.constant(Versioning.class, it)));
    body.lock().ifPresent(it -> change.setLock(lockOf(it.defaultRetention())));
    body.lifecycle().ifPresent(it -> change.setLifecycle(Lifecycles.parse(it)));
    buckets.configure(request.caller(), bucket, change.build());
    request.exchange().note("setting", given.iterator().next());
    body.versioning().ifPresent(it -> request.exchange().note("versioning", it));
  }

  /** This is the first step of a client's key rotation. A session then reseals each version. */
  private void addKey(RestRequest<BucketApi.NextKey> request) {
    BucketApi.NextKey body = request.body();
    buckets.changeKeys(
        request.caller(),
        CatalogCommand.ChangeBucketKeys.newBuilder()
            .setBucket(request.bucket())
            .setCurrentId(body.replaces())
            .setNext(KeyRef.newBuilder().setId(body.keyId()).setSalt(body.keySalt())));
  }

  /** The server finds the unused keys itself, since a version is lost with its key's salt. */
  private void dropUnusedKeys(Caller caller, String name) {
    Buckets.requireEveryAction(caller, name);
    Bucket bucket = buckets.find(caller, name).getBucket();
    Set<ByteString> unused = new HashSet<>();
    bucket.getOlderKeysList().forEach(it -> unused.add(it.getId()));
    CatalogQuery.ListVersions.Builder query = CatalogQuery.ListVersions.newBuilder();
    query.getRangeBuilder().setBucket(name).setLimit(Limits.MAX_LIST_ENTRIES);
    // Nothing new is stored under an older key, so one pass finds all that are in use.
    for (boolean more = true; more && !unused.isEmpty(); ) {
      Listing page = buckets.versions(caller, query);
      page.getObjectsList().stream()
          .filter(it -> !it.getVersionState().getMarker())
          .forEach(it -> unused.remove(KeyRefs.idOf(bucket, it.getKeyId())));
      more = page.hasNext();
      query.setAfterVersion(page.getNextVersion()).getRangeBuilder().setAfter(page.getNext());
    }
    buckets.changeKeys(
        caller,
        CatalogCommand.ChangeBucketKeys.newBuilder()
            .setBucket(name)
            .setCurrentId(bucket.getKeyId())
            .addAllUnusedIds(unused));
  }

  private static ObjectLock lockOf(BucketApi.@Nullable DefaultRetention retention) {
    if (retention == null) {
      return ObjectLock.getDefaultInstance();
    }
    Refusal.require(
        (retention.days() == null) != (retention.years() == null),
        "a default retention has either days or years");
    return ObjectLock.newBuilder()
        .setMode(Json.constant(Retention.Mode.class, retention.mode()))
        .setDays(Lifecycles.orZero(retention.days()))
        .setYears(Lifecycles.orZero(retention.years()))
        .build();
  }

  private static BucketApi.Bucket describe(Bucket bucket) {
    ObjectLock lock = bucket.getLock();
    var retention =
        new BucketApi.DefaultRetention(
            Enums.dashed(lock.getMode()),
            Lifecycles.unlessZero(lock.getDays()),
            Lifecycles.unlessZero(lock.getYears()));
    return new BucketApi.Bucket(
        bucket.getName(),
        Enums.dashed(bucket.getMode()),
        Instant.ofEpochMilli(bucket.getCreatedMillis()),
        unlessEmpty(bucket.getKeyId()),
        unlessEmpty(bucket.getKeySalt()),
        bucket.getOlderKeysList().stream()
            .map(it -> new BucketApi.OlderKey(it.getId(), unlessEmpty(it.getSalt())))
            .toList(),
        Enums.dashed(bucket.getVersioning()),
        bucket.hasLock(),
        lock.getMode() == Retention.Mode.NONE ? null : retention);
  }

  static @Nullable ByteString unlessEmpty(ByteString bytes) {
    return bytes.isEmpty() ? null : bytes;
  }
}
