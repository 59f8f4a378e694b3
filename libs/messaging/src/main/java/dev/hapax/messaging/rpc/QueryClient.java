package dev.hapax.messaging.rpc;

import dev.hapax.messaging.Queries;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.messaging.PartitionQuery;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Sends a query to whichever of a service's nodes holds the partition. */
public final class QueryClient implements Queries {
  private static final Duration MOVE_TIMEOUT = Duration.ofSeconds(30);

  private final Peers peers;
  private final Map<Integer, RpcClient> lastOwners = new ConcurrentHashMap<>();

  public QueryClient(Peers peers) {
    this.peers = peers;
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
    String lastFailure = "";
    while (System.nanoTime() - deadline < 0) {
      List<RpcClient> nodes = peers.nodes();
      RpcClient last = lastOwners.get(partition);
      int first = last == null ? 0 : Math.max(0, nodes.indexOf(last));
      for (int i = 0; i < nodes.size(); i++) {
        RpcClient node = nodes.get((first + i) % nodes.size());
        try {
          T result = decoder.apply(node.call(request));
          lastOwners.put(partition, node);
          return result;
        } catch (IOException e) {
          lastFailure = "; one did not answer: " + e.getMessage();
        } catch (Refusal refusal) {
          refusal.rethrowUnless(Reason.NOT_OWNER);
        }
      }
      Waiting.pause(Duration.ofMillis(100), "a partition to find its owner");
    }
    throw Refusal.unavailable(
        "no %s node holds partition %d%s".formatted(peers.service(), partition, lastFailure));
  }
}
