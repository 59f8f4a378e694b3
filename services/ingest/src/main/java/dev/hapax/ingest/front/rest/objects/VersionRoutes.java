package dev.hapax.ingest.front.rest.objects;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.RouteParameters;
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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Listing versions and delete markers, and locking a version. It works in every mode. */
public final class VersionRoutes implements Router.Routes {
  record VersionSummary(
      String key,
      String version,
      boolean latest,
      boolean deleteMarker,
      boolean nullVersion,
      long size,
      String modified,
      @Nullable String retention,
      @Nullable String retainUntil,
      boolean legalHold,
      @Nullable String keyId) {}

  record VersionPage(
      List<VersionSummary> versions,
      List<String> prefixes,
      @Nullable String next,
      @Nullable String nextVersion) {}

  private static final String VERSION = "/v1/buckets/{bucket}/versions/{key}";

  private final Buckets buckets;
  private final CatalogClient catalog;
  private final Cluster cluster;

  public VersionRoutes(Buckets buckets, CatalogClient catalog, Cluster cluster) {
    this.buckets = buckets;
    this.catalog = catalog;
    this.cluster = cluster;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant(
        "GET /v1/buckets/{bucket}/versions?prefix&delimiter&after&afterVersion&limit", this::list);
    router.forTenant("GET " + VERSION + "?version", this::show);
    router.forTenant("PATCH " + VERSION + "?version&bypassGovernance", this::lock);
  }

  private void show(Exchange exchange, Caller caller) {
    ObjectName name = RouteParameters.object(exchange, caller);
    caller.require(Scope.Action.READ, name);
    Optional<VersionId> named = RouteParameters.version(exchange, "version");
    Recipe version = find(caller, name, named);
    boolean latest =
        named.isEmpty()
            || catalog
                .findVersion(caller.route(), name, Optional.empty())
                .getRecipe()
                .getVersion()
                .equals(version.getVersion());
    exchange.sendJson(
        200,
        summarise(
            Listing.Entry.newBuilder()
                .setKey(name.getKey())
                .setVersion(version.getVersion())
                .setSize(version.getSize())
                .setModifiedMillis(version.getModifiedMillis())
                .setVersionState(version.getVersionState())
                .setLatest(latest)
                .setKeyId(version.getKeyId())
                .build()));
  }

  private void lock(Exchange exchange, Caller caller) {
    ObjectName name = RouteParameters.object(exchange, caller);
    caller.require(Scope.Action.WRITE, name);
    JsonObject json = exchange.json().withOnly("retention", "retainUntil", "legalHold");
    Optional<Boolean> hold = json.flag("legalHold");
    Refusal.require(
        hold.isPresent()
            ? !json.has("retention") && !json.has("retainUntil")
            : json.has("retention"),
        "give either retention and retainUntil, or legalHold");
    CatalogCommand.AmendVersion.Builder change = CatalogCommand.AmendVersion.newBuilder();
    hold.ifPresentOrElse(
        change::setLegalHold,
        () -> change.setRetention(LockJson.retention(json, cluster.time().millis())));
    Recipe version = find(caller, name, RouteParameters.version(exchange, "version"));
    new VersionEditor(catalog, caller)
        .apply(
            change.setName(name).setVersion(VersionIds.of(version)),
            RouteParameters.bypassesGovernance(exchange));
    exchange.send(204);
  }

  /** The named version or else the latest, which may be a delete marker. */
  private Recipe find(Caller caller, ObjectName name, Optional<VersionId> named) {
    CatalogResult found = catalog.findVersion(caller.route(), name, named);
    if (!found.hasRecipe()) {
      throw named.isPresent()
          ? new Refusal(Reason.NO_SUCH_VERSION, "the object has no such version")
          : new Refusal(Reason.NO_SUCH_OBJECT, "the bucket has no object with this key");
    }
    return found.getRecipe();
  }

  private void list(Exchange exchange, Caller caller) {
    CatalogQuery.ListVersions.Builder query =
        CatalogQuery.ListVersions.newBuilder().setRange(RouteParameters.range(exchange));
    RouteParameters.version(exchange, "afterVersion").ifPresent(query::setAfterVersion);
    Refusal.require(
        !query.hasAfterVersion() || !query.getRange().getAfter().isEmpty(),
        "afterVersion needs after");
    Listing page = buckets.versions(caller, query);
    exchange.sendJson(
        200,
        new VersionPage(
            page.getObjectsList().stream().map(VersionRoutes::summarise).toList(),
            page.getPrefixesList(),
            page.hasNext() ? page.getNext() : null,
            page.hasNextVersion() ? VersionIds.text(page.getNextVersion()) : null));
  }

  private static VersionSummary summarise(Listing.Entry entry) {
    VersionState versionState = entry.getVersionState();
    Retention retention = versionState.getRetention();
    boolean retained = retention.getMode() != Retention.Mode.NONE;
    return new VersionSummary(
        entry.getKey(),
        // Never S3's "null", which would name the next such version once this one is replaced.
        VersionIds.text(VersionIds.of(entry.getVersion(), versionState)),
        entry.getLatest(),
        versionState.getMarker(),
        !versionState.getVersioned(),
        entry.getSize(),
        Instant.ofEpochMilli(entry.getModifiedMillis()).toString(),
        retained ? Enums.dashed(retention.getMode()) : null,
        retained ? Instant.ofEpochMilli(retention.getUntilMillis()).toString() : null,
        versionState.getLegalHold(),
        BucketKeyRoutes.hexOrNull(entry.getKeyId()));
  }
}
