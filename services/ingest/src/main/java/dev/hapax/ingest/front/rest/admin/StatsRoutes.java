package dev.hapax.ingest.front.rest.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.api.NodeApi;
import dev.hapax.api.Param;
import dev.hapax.api.StatsApi;
import dev.hapax.api.json.Json;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.ShardClient;
import dev.hapax.ingest.front.rest.RestRequest;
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
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Serves the sizes of the whole store, and the node's metrics. */
public record StatsRoutes(
    Cluster cluster, CatalogClient catalog, ShardClient shards, PrometheusMeterRegistry metrics)
    implements Router.Routes {
  private static final String METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  @Override
  public void addTo(Router router) {
    router.json(StatsApi.STATS, _ -> stats());
    router.json(StatsApi.LIST_SHARDS, _ -> new StatsApi.ShardList(ofEachShard(this::stateOf)));
    router.json(StatsApi.SIZE_HISTORY, this::history);
    router.raw(
        NodeApi.METRICS,
        it -> it.exchange().send(200, METRICS_TYPE, metrics.scrape().getBytes(UTF_8)));
  }

  private StatsApi.Stats stats() {
    List<CatalogResult> totals = catalog.partitions().stream().map(catalog::totals).toList();
    List<Usage> usage = totals.stream().map(CatalogResult::getUsage).toList();
    List<StatsApi.ShardSizes> perShard = ofEachShard(this::sizesOf);
    return new StatsApi.Stats(
        new StatsApi.Sizes(
            usage.stream().mapToLong(Usage::getLogicalBytes).sum(),
            usage.stream().mapToLong(Usage::getPartBytes).sum(),
            totals.stream().mapToLong(CatalogResult::getDeletedBytes).sum(),
            usage.stream().mapToLong(Usage::getCopiedBytes).sum(),
            perShard.stream().mapToLong(StatsApi.ShardSizes::uncompressedBytes).sum(),
            perShard.stream().mapToLong(StatsApi.ShardSizes::storedBytes).sum()),
        usage.stream().mapToLong(Usage::getObjects).sum(),
        usage.stream().mapToLong(Usage::getBuckets).sum(),
        totals.stream().mapToLong(it -> it.getStaging().getBytes()).sum(),
        perShard.stream().mapToLong(StatsApi.ShardSizes::indexEntries).sum(),
        perShard.stream().mapToLong(StatsApi.ShardSizes::damagedSegments).sum(),
        perShard);
  }

  private <T> List<T> ofEachShard(IntFunction<T> query) {
    return IntStream.range(0, shards.refreshLayout().count()).mapToObj(query).toList();
  }

  private StatsApi.ShardSizes sizesOf(int shard) {
    ShardStats stats = shards.stats(shard, true);
    return new StatsApi.ShardSizes(
        stats.getStoredBytes(),
        stats.getUncompressedBytes(),
        stats.getContainers(),
        stats.getSegments(),
        stats.getIndexEntries(),
        stats.getDamagedSegments());
  }

  /** This query does not wait for a shard that lags, because it is there to show the lag. */
  private StatsApi.Shard stateOf(int shard) {
    ShardQuery.Stats.Builder query = ShardQuery.Stats.newBuilder().setWithActivity(true);
    ShardResult result = shards.query(shard, false, ShardQuery.newBuilder().setStats(query));
    ShardActivity activity = result.getActivity();
    ShardStats stats = result.getStats();
    return new StatsApi.Shard(
        shard,
        activity.getLag(),
        activity.getOfferedChunks(),
        activity.getLookups(),
        stats.getStoredBytes(),
        stats.getIndexEntries(),
        stats.getDamagedSegments());
  }

  private StatsApi.History history(RestRequest<Void> request) {
    String span = request.find(Param.SPAN).orElse("day");
    Refusal.require(span.matches("hour|day|month|year"), "span must be hour, day, month or year");
    CatalogQuery.ListSizes.Builder query =
        CatalogQuery.ListSizes.newBuilder()
            .setSpan(Json.constant(Span.class, span))
            .setNowMillis(cluster.time().millis());
    CatalogResult found =
        catalog.query(Route.CLUSTER_STATE, CatalogQuery.newBuilder().setSizes(query));
    List<StatsApi.Sample> samples = new ArrayList<>();
    for (var sample : found.getSizesList()) {
      var sizes =
          new StatsApi.Sizes(
              sample.getLogicalBytes(),
              sample.getUploadBytes(),
              sample.getDeletedBytes(),
              sample.getCopiedBytes(),
              sample.getUncompressedBytes(),
              sample.getStoredBytes());
      samples.add(new StatsApi.Sample(Instant.ofEpochMilli(sample.getMillis()), sizes));
    }
    return new StatsApi.History(samples);
  }
}
