package dev.hapax.ingest.objects;

import dev.hapax.http.Exchange;
import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.http.Router;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.bucket.BucketChange;
import dev.hapax.protocol.bucket.Versioning;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Listing;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Standing;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turning a bucket's versioning on, and listing its versions. */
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
      boolean legalHold) {}

  record VersionPage(
      List<VersionSummary> versions,
      List<String> prefixes,
      @Nullable String next,
      @Nullable String nextVersion) {}

  private final Buckets buckets;

  public VersionRoutes(Buckets buckets) {
    this.buckets = buckets;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("PATCH /v1/buckets/{bucket}", this::configure);
    router.forTenant(
        "GET /v1/buckets/{bucket}/versions?prefix&delimiter&after&afterVersion&limit", this::list);
  }

  private void configure(Exchange exchange, Caller caller) {
    Versioning versioning =
        switch (exchange.json().withOnly("versioning").text("versioning").orElse("")) {
          case "enabled" -> Versioning.ENABLED;
          case "suspended" -> Versioning.SUSPENDED;
          default -> throw Refusal.invalid("versioning must be enabled or suspended");
        };
    buckets.configure(
        caller,
        Names.bucket(exchange),
        BucketChange.newBuilder().setVersioning(versioning).build());
    exchange.note("versioning", Enums.dashed(versioning));
    exchange.send(204);
  }

  private void list(Exchange exchange, Caller caller) {
    CatalogQuery.ListVersions.Builder query =
        CatalogQuery.ListVersions.newBuilder().setRange(Names.range(exchange));
    Names.version(exchange, "afterVersion").ifPresent(query::setAfterVersion);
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
    Standing standing = entry.getStanding();
    Retention retention = standing.getRetention();
    boolean retained = retention.getMode() != Retention.Mode.NONE;
    return new VersionSummary(
        entry.getKey(),
        // Never S3's "null", which would name the next such version once this one is replaced.
        VersionIds.text(VersionIds.of(entry.getVersion(), standing)),
        entry.getLatest(),
        standing.getMarker(),
        !standing.getVersioned(),
        entry.getSize(),
        Instant.ofEpochMilli(entry.getModifiedMillis()).toString(),
        retained ? Enums.dashed(retention.getMode()) : null,
        retained ? Instant.ofEpochMilli(retention.getUntilMillis()).toString() : null,
        standing.getLegalHold());
  }
}
