package dev.hapax.ingest.front.rest.objects;

import dev.hapax.api.ObjectApi;
import dev.hapax.api.Param;
import dev.hapax.api.json.Json;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.ingest.operations.objects.VersionEditor;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.time.Instant;
import java.util.Optional;

/** Lists versions and delete markers, and locks versions, in buckets of every mode. */
public record VersionRoutes(Buckets buckets, CatalogClient catalog, Cluster cluster)
    implements Router.Routes {
  @Override
  public void addTo(Router router) {
    router.json(ObjectApi.LIST_VERSIONS, this::list);
    router.json(ObjectApi.GET_VERSION, this::show);
    router.empty(ObjectApi.LOCK_VERSION, this::lock);
  }

  private ObjectApi.VersionPage list(RestRequest<Void> request) {
    CatalogQuery.ListVersions.Builder query =
        CatalogQuery.ListVersions.newBuilder().setRange(request.keyRange());
    request.version(Param.AFTER_VERSION).ifPresent(query::setAfterVersion);
    Refusal.require(
        !query.hasAfterVersion() || !query.getRange().getAfter().isEmpty(),
        "afterVersion needs after");
    Listing page = buckets.versions(request.caller(), query);
    return new ObjectApi.VersionPage(
        page.getObjectsList().stream().map(VersionRoutes::describe).toList(),
        page.getPrefixesList(),
        page.hasNext() ? page.getNext() : null,
        page.hasNextVersion() ? VersionIds.text(page.getNextVersion()) : null);
  }

  private ObjectApi.Version show(RestRequest<Void> request) {
    Caller caller = request.caller();
    ObjectName name = request.object();
    caller.require(Scope.Action.READ, name);
    Optional<VersionId> named = request.version(Param.VERSION);
    Recipe version = find(caller, name, named);
    Recipe latest =
        named.isEmpty()
            ? version
            : catalog.findVersion(caller.route(), name, Optional.empty()).getRecipe();
    return describe(
        Listing.Entry.newBuilder()
            .setKey(name.getKey())
            .setVersion(version.getVersion())
            .setSize(version.getSize())
            .setModifiedMillis(version.getModifiedMillis())
            .setVersionState(version.getVersionState())
            .setLatest(latest.getVersion().equals(version.getVersion()))
            .setKeyId(version.getKeyId())
            .build());
  }

  private void lock(RestRequest<ObjectApi.VersionLock> request) {
    Caller caller = request.caller();
    ObjectName name = request.object();
    caller.require(Scope.Action.WRITE, name);
    ObjectApi.VersionLock body = request.body();
    Refusal.require(
        body.legalHold().isPresent()
            ? body.retention().isEmpty() && body.retainUntil().isEmpty()
            : body.retention().isPresent(),
        "give either retention and retainUntil, or legalHold");
    CatalogCommand.AmendVersion.Builder change = CatalogCommand.AmendVersion.newBuilder();
    body.legalHold()
        .ifPresentOrElse(change::setLegalHold, () -> change.setRetention(retentionOf(body)));
    change
        .setName(name)
        .setVersion(VersionIds.of(find(caller, name, request.version(Param.VERSION))));
    new VersionEditor(catalog, caller).apply(change, request.bypassesGovernance());
  }

  /** A null retention without an end lifts the version's retention. */
  private Retention retentionOf(ObjectApi.VersionLock body) {
    Optional<String> mode = body.retention().orElseThrow();
    Optional<Long> until = body.retainUntil().flatMap(it -> it).map(Instant::toEpochMilli);
    if (mode.isEmpty() && until.isEmpty()) {
      return Retention.getDefaultInstance();
    }
    Refusal.require(
        mode.orElse("").matches("governance|compliance"),
        "a retention's mode must be governance or compliance");
    Refusal.require(
        until.orElse(0L) > cluster.time().millis(), "a retention must end in the future");
    return Retention.newBuilder()
        .setMode(Json.constant(Retention.Mode.class, mode.orElseThrow()))
        .setUntilMillis(until.orElseThrow())
        .build();
  }

  /** Returns the named version or else the latest, which may be a delete marker. */
  private Recipe find(Caller caller, ObjectName name, Optional<VersionId> named) {
    CatalogResult found = catalog.findVersion(caller.route(), name, named);
    if (!found.hasRecipe()) {
      throw named.isPresent()
          ? new Refusal(Reason.NO_SUCH_VERSION, "the object has no such version")
          : new Refusal(Reason.NO_SUCH_OBJECT, "the bucket has no object with this key");
    }
    return found.getRecipe();
  }

  private static ObjectApi.Version describe(Listing.Entry entry) {
    VersionState state = entry.getVersionState();
    Retention retention = state.getRetention();
    boolean retained = retention.getMode() != Retention.Mode.NONE;
    return new ObjectApi.Version(
        entry.getKey(),
        // The id is never S3's "null", which would name this version's replacement too.
        VersionIds.text(VersionIds.of(entry.getVersion(), state)),
        entry.getLatest(),
        state.getMarker(),
        !state.getVersioned(),
        entry.getSize(),
        Instant.ofEpochMilli(entry.getModifiedMillis()),
        retained ? Enums.dashed(retention.getMode()) : null,
        retained ? Instant.ofEpochMilli(retention.getUntilMillis()) : null,
        state.getLegalHold(),
        BucketRoutes.unlessEmpty(entry.getKeyId()));
  }
}
