package dev.hapax.messaging.rpc;

import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.messaging.EarlyReplies;
import dev.hapax.protocol.messaging.ReplyPoll;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Polls every node of a service for the replies that it gives a sender before they commit. */
public final class EarlyReplyListener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EarlyReplyListener.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final Peers peers;
  private final CommandSender sender;
  private final Set<RpcClient> polled = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public EarlyReplyListener(Peers peers, CommandSender sender) {
    this.peers = peers;
    this.sender = sender;
    Thread.ofVirtual().start(this::followNodes);
  }

  private void followNodes() {
    Thread.Builder threads = Thread.ofPlatform().daemon().name("early-replies");
    while (!closed) {
      List<RpcClient> nodes = peers.nodes();
      polled.retainAll(nodes);
      nodes.stream().filter(polled::add).forEach(it -> threads.start(() -> poll(it)));
      Waiting.pause(PAUSE, "new nodes");
    }
  }

  private void poll(RpcClient node) {
    byte[] request =
        Format.REPLY_POLL.encode(ReplyPoll.newBuilder().setSender(sender.id()).build());
    while (!closed && polled.contains(node)) {
      try {
        Format.EARLY_REPLIES
            .decodeReply(node.call(request), EarlyReplies.parser())
            .getRepliesList()
            .forEach(it -> sender.deliver(it.getRequestId(), it.getReply().toByteArray()));
      } catch (IOException | Refusal e) {
        // Meanwhile the node's replies come through Kafka.
        LOG.debug("Could not poll {} for replies", node.address(), e);
        Waiting.pause(PAUSE, peers.service());
      }
    }
    node.close();
  }

  @Override
  public void close() {
    closed = true;
  }
}
