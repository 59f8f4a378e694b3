package dev.hapax.messaging.rpc;

import dev.hapax.messaging.Queries;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.messaging.PartitionQuery;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Sends a query to whichever of a service's nodes holds the partition. */
public final class QueryClient implements Queries {
  private static final Duration MOVE_TIMEOUT = Duration.ofSeconds(30);

  private final List<RpcClient> nodes;
  private final Map<Integer, Integer> lastOwners = new ConcurrentHashMap<>();

  public QueryClient(List<RpcClient> nodes) {
    this.nodes = List.copyOf(nodes);
  }

  @Override
  public <T> T ask(int partition, boolean fresh, byte[] query, Function<byte[], T> decoder) {
    byte[] request =
        Format.PARTITION_QUERY.encode(
            PartitionQuery.newBuilder()
                .setPartition(partition)
                .setFresh(fresh)
                .setQuery(Bytes.wrap(query))
                .build());
    long deadline = System.nanoTime() + MOVE_TIMEOUT.toNanos();
    int first = lastOwners.getOrDefault(partition, 0);
    for (int attempt = 0; System.nanoTime() - deadline < 0; attempt++) {
      if (attempt >= nodes.size()) {
        Waiting.pause(Duration.ofMillis(50), "a partition to find its owner");
      }
      int node = (first + attempt) % nodes.size();
      try {
        T result = decoder.apply(nodes.get(node).call(request));
        lastOwners.put(partition, node);
        return result;
      } catch (Refusal refusal) {
        if (refusal.reason() != Reason.NOT_OWNER) {
          throw refusal;
        }
      }
    }
    throw Refusal.unavailable("no node holds partition " + partition);
  }
}
