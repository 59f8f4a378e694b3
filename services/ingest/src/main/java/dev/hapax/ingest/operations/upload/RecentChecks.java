package dev.hapax.ingest.operations.upload;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Route;
import dev.hapax.messaging.Time;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import java.time.Duration;
import java.util.Optional;

/**
 * Lets the small writes to a bucket share one check, which would take a tenth of each one's time.
 */
final class RecentChecks {
  private static final Duration SHARED_FOR = Duration.ofMillis(250);

  private record Bucket(ByteString tenantId, String name) {}

  private final CatalogClient catalog;
  private final Cache<Bucket, CatalogResult> passed;

  RecentChecks(CatalogClient catalog, Time time) {
    this.catalog = catalog;
    passed =
        Caffeine.newBuilder()
            .ticker(time::nanos)
            .executor(Runnable::run)
            .maximumSize(10_000)
            .expireAfterWrite(SHARED_FOR)
            .build();
  }

  /**
   * Returns a check that has passed, and may be out of date. A refusal may be too, so it is
   * dropped.
   */
  Optional<CatalogResult> find(Route route, CatalogQuery.Builder query) {
    CatalogQuery.CheckPut put = query.getCheckPut();
    var bucket = new Bucket(put.getName().getTenantId(), put.getName().getBucket());
    boolean isPlain =
        put.getName().getUploadId().isEmpty()
            && put.getConditions().toBuilder().clearBucketKeyId().build().getSerializedSize() == 0;
    CatalogResult shared = isPlain ? passed.getIfPresent(bucket) : null;
    if (shared != null) {
      return Optional.of(shared);
    }
    try {
      CatalogResult checked = catalog.queryStale(route, query);
      // The room that a quota leaves depends on the object that is replaced.
      if (isPlain && !checked.hasQuotaLeft()) {
        passed.put(bucket, checked);
      }
      return Optional.of(checked);
    } catch (Refusal perhapsOutOfDate) {
      return Optional.empty();
    }
  }
}
