package dev.hapax.messaging.rpc;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Failure;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * Sends a request to the first of a service's replicas that can serve it. So all hosts use the same
 * one while it lasts.
 */
public final class AnyReplica implements UnaryOperator<byte[]> {
  /**
   * A replica that has failed is tried last for this long, since trying a frozen one takes seconds.
   */
  private static final Duration FAILURE_MEMORY = Duration.ofSeconds(30);

  private static final int ROUNDS = 2;
  private static final Set<Reason> TRY_ANOTHER = Set.of(Reason.UNAVAILABLE, Reason.NOT_READY);

  private final Peers peers;
  private final Map<RpcClient, Long> failedAt = new ConcurrentHashMap<>();

  public AnyReplica(Peers peers) {
    this.peers = peers;
  }

  @Override
  public byte[] apply(byte[] request) {
    failedAt.values().removeIf(at -> System.nanoTime() - at > FAILURE_MEMORY.toNanos());
    String why = "its name has no address";
    for (int round = 0; round < ROUNDS; round++) {
      byte[] refusal = null;
      Set<RpcClient> recentlyFailed = Set.copyOf(failedAt.keySet());
      for (RpcClient node :
          peers.nodes().stream().sorted(Comparator.comparing(recentlyFailed::contains)).toList()) {
        try {
          byte[] reply = node.call(request);
          if (!isForAnother(Bytes.wrap(reply))) {
            failedAt.remove(node);
            return reply;
          }
          refusal = reply;
        } catch (IOException e) {
          why = e.getMessage();
        }
        failedAt.put(node, System.nanoTime());
      }
      if (refusal != null) {
        return refusal;
      }
      Waiting.pause(Duration.ofMillis(100), peers.service());
    }
    throw Refusal.unavailable(peers.service() + " did not answer: " + why);
  }

  private static boolean isForAnother(ByteString reply) {
    return Format.FAILURE.isKindOf(reply)
        && TRY_ANOTHER.contains(Format.FAILURE.decode(reply, Failure.parser()).getReason());
  }
}
