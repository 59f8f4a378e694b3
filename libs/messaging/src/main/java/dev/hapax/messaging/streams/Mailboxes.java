package dev.hapax.messaging.streams;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.messaging.EarlyReplies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps early replies until their senders poll for them. A reply that is dropped here still reaches
 * its sender through Kafka.
 */
final class Mailboxes {
  /** An RPC client takes a longer silence for a frozen server. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(1);

  private static final Duration ABANDONED_AFTER = Duration.ofSeconds(10);
  private static final int MAX_SENDERS = 1024;
  private static final int MAX_BYTES_PER_SENDER = 4 << 20;
  private static final long MAX_BYTES = 64 << 20;

  private final Map<ByteString, Mailbox> bySender = new ConcurrentHashMap<>();
  private final AtomicLong heldBytes = new AtomicLong();

  /** Returns false if the reply was dropped. */
  boolean offer(ByteString requestId, byte[] reply) {
    Mailbox mailbox = bySender.get(CommandSender.senderOf(requestId));
    return mailbox != null && mailbox.offer(requestId, reply);
  }

  /** Returns the sender's replies as soon as there is one, or none after a second. */
  EarlyReplies poll(ByteString sender) {
    Mailbox mailbox = bySender.get(sender);
    if (mailbox == null) {
      dropAbandoned();
      if (bySender.size() >= MAX_SENDERS) {
        throw Refusal.unavailable("this node has " + MAX_SENDERS + " senders already");
      }
      mailbox = bySender.computeIfAbsent(Bytes.detach(sender), _ -> new Mailbox());
    }
    return mailbox.take(MAX_WAIT);
  }

  private void dropAbandoned() {
    bySender.forEach((sender, mailbox) -> {
      if (mailbox.isAbandoned() && bySender.remove(sender, mailbox)) {
        mailbox.take(Duration.ZERO);
      }
    });
  }

  private final class Mailbox {
    private final BlockingQueue<EarlyReplies.Reply> replies = new LinkedBlockingQueue<>();
    private final AtomicInteger bytes = new AtomicInteger();
    private volatile long polledNanos = System.nanoTime();

    boolean isAbandoned() {
      return System.nanoTime() - polledNanos > ABANDONED_AFTER.toNanos();
    }

    boolean offer(ByteString requestId, byte[] reply) {
      if (isAbandoned() || bytes.get() > MAX_BYTES_PER_SENDER || heldBytes.get() > MAX_BYTES) {
        return false;
      }
      EarlyReplies.Reply entry =
          EarlyReplies.Reply.newBuilder()
              .setRequestId(requestId)
              .setReply(Bytes.wrap(reply))
              .build();
      count(entry.getSerializedSize());
      return replies.add(entry);
    }

    EarlyReplies take(Duration wait) {
      polledNanos = System.nanoTime();
      List<EarlyReplies.Reply> taken = new ArrayList<>();
      Waiting.poll(replies, wait).ifPresent(taken::add);
      replies.drainTo(taken);
      taken.forEach(it -> count(-it.getSerializedSize()));
      return EarlyReplies.newBuilder().addAllReplies(taken).build();
    }

    private void count(int added) {
      bytes.addAndGet(added);
      heldBytes.addAndGet(added);
    }
  }
}
