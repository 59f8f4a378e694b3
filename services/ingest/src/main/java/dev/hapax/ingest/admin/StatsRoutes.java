package dev.hapax.ingest.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.http.Router;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.shard.ShardStats;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The operator's view of the whole store. No tenant may see it: it shows what others have stored.
 */
public final class StatsRoutes implements Router.Routes {
  record ShardSummary(
      long storedBytes, long containers, long segments, long indexEntries, long damagedSegments) {}

  record Stats(
      long logicalBytes,
      long storedBytes,
      long objects,
      long buckets,
      long indexEntries,
      long damagedSegments,
      List<ShardSummary> shards) {}

  private final CatalogClient catalog;
  private final ShardClient shards;
  private final PrometheusMeterRegistry metrics;

  public StatsRoutes(CatalogClient catalog, ShardClient shards, PrometheusMeterRegistry metrics) {
    this.catalog = catalog;
    this.shards = shards;
    this.metrics = metrics;
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin("GET /v1/admin/stats", exchange -> exchange.sendJson(200, stats()));
    router.forAdmin(
        "GET /actuator/prometheus",
        exchange ->
            exchange.send(
                200, "text/plain; version=0.0.4; charset=utf-8", metrics.scrape().getBytes(UTF_8)));
  }

  private Stats stats() {
    List<Usage> usage = catalog.usage();
    List<ShardSummary> perShard =
        IntStream.range(0, shards.refreshLayout().count()).mapToObj(this::summary).toList();
    return new Stats(
        usage.stream().mapToLong(Usage::getLogicalBytes).sum(),
        perShard.stream().mapToLong(ShardSummary::storedBytes).sum(),
        usage.stream().mapToLong(Usage::getObjects).sum(),
        usage.stream().mapToLong(Usage::getBuckets).sum(),
        perShard.stream().mapToLong(ShardSummary::indexEntries).sum(),
        perShard.stream().mapToLong(ShardSummary::damagedSegments).sum(),
        perShard);
  }

  private ShardSummary summary(int shard) {
    ShardStats stats = shards.stats(shard, true);
    return new ShardSummary(
        stats.getStoredBytes(),
        stats.getContainers(),
        stats.getSegments(),
        stats.getIndexEntries(),
        stats.getDamagedSegments());
  }
}
