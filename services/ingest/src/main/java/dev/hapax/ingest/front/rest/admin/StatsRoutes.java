package dev.hapax.ingest.front.rest.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.ShardClient;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.Span;
import dev.hapax.protocol.shard.ShardActivity;
import dev.hapax.protocol.shard.ShardQuery;
import dev.hapax.protocol.shard.ShardResult;
import dev.hapax.protocol.shard.ShardStats;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The operator's view of the whole store. No tenant may see it: it shows what others have stored.
 */
public final class StatsRoutes implements Router.Routes {
  record ShardSummary(
      long storedBytes,
      long uncompressedBytes,
      long containers,
      long segments,
      long indexEntries,
      long damagedSegments) {}

  record ShardState(
      int shard,
      long lag,
      long offeredChunks,
      long lookups,
      long storedBytes,
      long indexEntries,
      long damagedSegments) {}

  record Size(
      String time,
      long logicalBytes,
      long uploadBytes,
      long deletedBytes,
      long uncompressedBytes,
      long storedBytes) {}

  record Stats(
      long logicalBytes,
      long uploadBytes,
      long deletedBytes,
      long uncompressedBytes,
      long storedBytes,
      long objects,
      long buckets,
      long indexEntries,
      long damagedSegments,
      List<ShardSummary> shards) {}

  private final Cluster cluster;
  private final CatalogClient catalog;
  private final ShardClient shards;
  private final PrometheusMeterRegistry metrics;

  public StatsRoutes(
      Cluster cluster, CatalogClient catalog, ShardClient shards, PrometheusMeterRegistry metrics) {
    this.cluster = cluster;
    this.catalog = catalog;
    this.shards = shards;
    this.metrics = metrics;
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin("GET /v1/admin/stats", exchange -> exchange.sendJson(200, stats()));
    router.forAdmin("GET /v1/admin/shards", this::shards);
    router.forAdmin("GET /v1/admin/history?span", this::history);
    router.forAdmin(
        "GET /actuator/prometheus",
        exchange ->
            exchange.send(
                200, "text/plain; version=0.0.4; charset=utf-8", metrics.scrape().getBytes(UTF_8)));
  }

  private Stats stats() {
    List<CatalogResult> totals = catalog.partitions().stream().map(catalog::totals).toList();
    List<Usage> usage = totals.stream().map(CatalogResult::getUsage).toList();
    List<ShardSummary> perShard =
        IntStream.range(0, shards.refreshLayout().count()).mapToObj(this::summary).toList();
    return new Stats(
        usage.stream().mapToLong(Usage::getLogicalBytes).sum(),
        usage.stream().mapToLong(Usage::getPartBytes).sum(),
        totals.stream().mapToLong(CatalogResult::getDeletedBytes).sum(),
        perShard.stream().mapToLong(ShardSummary::uncompressedBytes).sum(),
        perShard.stream().mapToLong(ShardSummary::storedBytes).sum(),
        usage.stream().mapToLong(Usage::getObjects).sum(),
        usage.stream().mapToLong(Usage::getBuckets).sum(),
        perShard.stream().mapToLong(ShardSummary::indexEntries).sum(),
        perShard.stream().mapToLong(ShardSummary::damagedSegments).sum(),
        perShard);
  }

  /** Unlike the stats, it does not wait for a shard that is behind: that is what it is to show. */
  private void shards(Exchange exchange) {
    List<ShardState> states =
        IntStream.range(0, shards.refreshLayout().count()).mapToObj(this::stateOf).toList();
    exchange.sendJson(200, Map.of("shards", states));
  }

  private ShardState stateOf(int shard) {
    ShardResult result =
        shards.query(
            shard,
            false,
            ShardQuery.newBuilder().setStats(ShardQuery.Stats.newBuilder().setWithActivity(true)));
    ShardActivity activity = result.getActivity();
    ShardStats stats = result.getStats();
    return new ShardState(
        shard,
        activity.getLag(),
        activity.getOfferedChunks(),
        activity.getLookups(),
        stats.getStoredBytes(),
        stats.getIndexEntries(),
        stats.getDamagedSegments());
  }

  private void history(Exchange exchange) {
    Span span =
        switch (exchange.parameter("span").orElse("day")) {
          case "hour" -> Span.HOUR;
          case "day" -> Span.DAY;
          case "month" -> Span.MONTH;
          case "year" -> Span.YEAR;
          default -> throw Refusal.invalid("span must be hour, day, month or year");
        };
    CatalogQuery.ListSizes.Builder query =
        CatalogQuery.ListSizes.newBuilder().setSpan(span).setNowMillis(cluster.time().millis());
    List<Size> sizes =
        catalog
            .query(Route.CLUSTER_STATE, CatalogQuery.newBuilder().setSizes(query))
            .getSizesList()
            .stream()
            .map(it ->
                new Size(
                    Instant.ofEpochMilli(it.getMillis()).toString(),
                    it.getLogicalBytes(),
                    it.getUploadBytes(),
                    it.getDeletedBytes(),
                    it.getUncompressedBytes(),
                    it.getStoredBytes()))
            .toList();
    exchange.sendJson(200, Map.of("samples", sizes));
  }

  private ShardSummary summary(int shard) {
    ShardStats stats = shards.stats(shard, true);
    return new ShardSummary(
        stats.getStoredBytes(),
        stats.getUncompressedBytes(),
        stats.getContainers(),
        stats.getSegments(),
        stats.getIndexEntries(),
        stats.getDamagedSegments());
  }
}
