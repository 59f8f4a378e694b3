package dev.hapax.cluster;

import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.jobs.Clock;
import dev.hapax.protocol.jobs.JobCommand;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The catalog's commands and queries. */
public final class CatalogClient {
  private static final Duration BASIS_LIFETIME = Duration.ofSeconds(1);

  private record Seen(long position, long atNanos) {}

  private final Topics.Service service;
  private final Cluster.Connection connection;
  private final Time time;
  private final ClusterClock clock;
  private final Timer commandTime;
  private final Timer queryTime;
  private final Map<Integer, Seen> positions = new ConcurrentHashMap<>();

  public CatalogClient(
      Topics topics, Cluster.Connection connection, Time time, MeterRegistry metrics) {
    service = topics.catalog();
    this.connection = connection;
    this.time = time;
    clock = new ClusterClock(time, this::tick);
    commandTime = metrics.timer("hapax.catalog.commands");
    queryTime = metrics.timer("hapax.catalog.queries");
  }

  public ClusterClock clock() {
    return clock;
  }

  /** Returns one route to each partition, in order. */
  public List<Route> partitions() {
    return IntStream.range(0, service.partitions()).mapToObj(Route::new).toList();
  }

  public int partitionOf(Route route) {
    return route.partition(service.partitions());
  }

  /** Runs a query that sees every command that was answered before the query began. */
  public CatalogResult query(Route route, CatalogQuery.Builder query) {
    return query(route, query, true);
  }

  /** Runs a query without waiting for commands in flight, so it may miss a recent one. */
  public CatalogResult queryStale(Route route, CatalogQuery.Builder query) {
    return query(route, query, false);
  }

  private CatalogResult query(Route route, CatalogQuery.Builder query, boolean fresh) {
    int partition = route.partition(service.partitions());
    Timer.Sample sample = Timer.start();
    CatalogResult result =
        connection
            .queries()
            .ask(
                partition,
                fresh,
                Format.CATALOG_QUERY.encode(query.build()),
                reply -> Format.CATALOG_RESULT.decodeReply(reply, CatalogResult.parser()));
    sample.stop(queryTime);
    positions.put(partition, new Seen(result.getPosition(), time.nanos()));
    return result;
  }

  public CatalogReply run(Route route, CatalogCommand.Builder command) {
    return CommandSender.reply(send(route, command));
  }

  public void runEverywhere(CatalogCommand.Builder command) {
    partitions().stream().map(route -> send(route, command)).toList().forEach(CommandSender::reply);
  }

  /** Returns the usage of all the partition's tenants, and the partition's own record. */
  public CatalogResult totals(Route route) {
    return query(
        route, CatalogQuery.newBuilder().setTotals(CatalogQuery.Totals.getDefaultInstance()));
  }

  /** Returns the bucket and the named or else the latest version, which may be a delete marker. */
  public CatalogResult findVersion(Route route, ObjectName name, Optional<VersionId> version) {
    CatalogQuery.FindVersion.Builder find = CatalogQuery.FindVersion.newBuilder().setName(name);
    version.ifPresent(find::setVersion);
    return query(route, CatalogQuery.newBuilder().setFindVersion(find));
  }

  /** Returns the multipart uploads whose keys start with this one. A tenant has at most 10,000. */
  public List<Multipart> allUploads(Route route, ObjectName prefix) {
    CatalogQuery.Builder query = CatalogQuery.newBuilder();
    query
        .getListUploadsBuilder()
        .setTenantId(prefix.getTenantId())
        .setBucket(prefix.getBucket())
        .setPrefix(prefix.getKey())
        .setLimit(Limits.MAX_LIST_ENTRIES);
    List<Multipart> all = new ArrayList<>();
    while (true) {
      CatalogResult page = query(route, query);
      all.addAll(page.getUploadsList());
      if (!page.getMore()) {
        return all;
      }
      query.getListUploadsBuilder().setAfter(all.getLast().getId());
    }
  }

  /** Returns the cluster state and the jobs. */
  public CatalogResult jobs() {
    return query(
        Route.CLUSTER_STATE,
        CatalogQuery.newBuilder().setJobs(CatalogQuery.Totals.getDefaultInstance()));
  }

  /** Returns the usage of each partition. */
  public List<Usage> usage() {
    return partitions().stream().map(route -> totals(route).getUsage()).toList();
  }

  /** Sends a command without waiting. {@link CommandSender#reply} waits for the reply. */
  public Future<CatalogReply> send(Route route, CatalogCommand.Builder command) {
    // The clock ticks through a job command, so those commands must not read the clock.
    if (!command.hasJob()) {
      long earliest = clock.earliestMillis();
      long latest = clock.latestMillis();
      command
          .setNowMillis(latest)
          .setClockUncertaintyMillis(latest - earliest)
          .setSteadyMillis(clock.steadyMillis());
    }
    byte[] bytes = Format.CATALOG_COMMAND.encode(command.setBasis(basis(route)).build());
    Timer.Sample sample = Timer.start();
    return connection
        .commands()
        .send(service.commands(), route.partition(service.partitions()), bytes)
        .whenComplete((_, _) -> sample.stop(commandTime))
        .thenApply(reply -> Format.CATALOG_REPLY.decodeReply(reply, CatalogReply.parser()));
  }

  private Clock tick(JobCommand.Tick tick) {
    return run(
            Route.CLUSTER_STATE,
            CatalogCommand.newBuilder().setJob(JobCommand.newBuilder().setTick(tick)))
        .getClusterState()
        .getClock();
  }

  private long basis(Route route) {
    Seen seen = positions.get(route.partition(service.partitions()));
    return seen != null && time.nanos() - seen.atNanos() < BASIS_LIFETIME.toNanos()
        ? seen.position()
        : totals(route).getPosition();
  }
}
