package dev.hapax.ingest.cluster;

import static java.util.Objects.requireNonNull;

import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.rpc.QueryClient;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Usage;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Commands to the catalog through Kafka, and reads straight from a partition's owner. */
public final class CatalogClient implements AutoCloseable {
  private static final Duration BASIS_LIFETIME = Duration.ofSeconds(1);

  private record Seen(long position, long atNanos) {}

  private final Topics.Service service;
  private final CommandSender commands;
  private final QueryClient queries;
  private final Timer commandTime;
  private final Timer queryTime;
  private final Map<Integer, Seen> positions = new ConcurrentHashMap<>();

  public CatalogClient(Cluster cluster, MeterRegistry metrics) {
    service = cluster.topics().catalog();
    commands = new CommandSender(cluster.kafka(), service);
    queries = cluster.catalog();
    commandTime = metrics.timer("hapax.catalog.commands");
    queryTime = metrics.timer("hapax.catalog.queries");
  }

  /** Sees every command that was answered before it began. */
  public CatalogResult query(Route route, CatalogQuery.Builder query) {
    return query(route.partition(service.partitions()), query);
  }

  /** Returns whether the command made something that was not there. */
  public boolean run(Route route, CatalogCommand.Builder command) {
    int partition = route.partition(service.partitions());
    byte[] bytes = Format.CATALOG_COMMAND.encode(command.setBasis(basis(partition)).build());
    Timer.Sample sample = Timer.start();
    byte[] reply = CommandSender.reply(commands.send(service.commands(), partition, bytes));
    sample.stop(commandTime);
    return Format.CATALOG_REPLY.decodeReply(reply, CatalogReply.parser()).getCreated();
  }

  /** The usage of all tenants, by partition. */
  public List<Usage> totals() {
    return IntStream.range(0, service.partitions()).mapToObj(it -> totals(it).getUsage()).toList();
  }

  private CatalogResult totals(int partition) {
    return query(
        partition, CatalogQuery.newBuilder().setTotals(CatalogQuery.Totals.getDefaultInstance()));
  }

  private long basis(int partition) {
    Seen seen = positions.get(partition);
    boolean recent = seen != null && System.nanoTime() - seen.atNanos() < BASIS_LIFETIME.toNanos();
    return recent ? requireNonNull(seen).position() : totals(partition).getPosition();
  }

  private CatalogResult query(int partition, CatalogQuery.Builder query) {
    Timer.Sample sample = Timer.start();
    CatalogResult result =
        queries.ask(
            partition,
            true,
            Format.CATALOG_QUERY.encode(query.build()),
            reply -> Format.CATALOG_RESULT.decodeReply(reply, CatalogResult.parser()));
    sample.stop(queryTime);
    positions.put(partition, new Seen(result.getPosition(), System.nanoTime()));
    return result;
  }

  @Override
  public void close() {
    commands.close();
  }
}
