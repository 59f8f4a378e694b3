package dev.hapax.messaging;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes a command under a new request id and waits for the reply with that id. The reply comes
 * early from the partition's owner, or through Kafka once it has committed.
 */
public final class CommandSender implements Commands, AutoCloseable {
  public static final Duration REPLY_TIMEOUT = Duration.ofSeconds(60);
  private static final Logger LOG = LoggerFactory.getLogger(CommandSender.class);

  private static final int ID_BYTES = Limits.ID_BYTES - Long.BYTES;

  /** Each request id is this and a serial number. */
  private final ByteString id = Bytes.random(ID_BYTES);

  private final AtomicLong serial = new AtomicLong();

  private final KafkaProducer<byte[], byte[]> producer;
  private final KafkaConsumer<byte[], byte[]> replies;
  private final Map<ByteString, CompletableFuture<byte[]>> waiting = new ConcurrentHashMap<>();
  private final Thread listener;
  private final String repliesTopic;

  /** The count rises with a split. A reply never comes on a higher partition than its command's. */
  private final AtomicInteger partitionsInUse;

  private volatile boolean closing;

  public CommandSender(Kafka kafka, Topics.Service service) {
    producer = kafka.producer(service.partitions());
    replies = kafka.consumer(Map.of(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed"));
    repliesTopic = service.replies();
    partitionsInUse = new AtomicInteger(service.partitions());
    List<TopicPartition> partitions = partitions();
    replies.assign(partitions);
    replies.seekToEnd(partitions);
    // The seek is lazy, and must have happened before the first command can be answered.
    try {
      partitions.forEach(replies::position);
    } catch (KafkaException e) {
      replies.close();
      producer.close(Duration.ZERO);
      throw new Refusal(
          Reason.UNAVAILABLE,
          "could not find the end of " + repliesTopic + ": " + e.getMessage(),
          e);
    }
    listener = Thread.ofPlatform().daemon().name(service.replies()).start(this::listen);
  }

  public ByteString id() {
    return id;
  }

  /** Returns the id of the sender that has made a request id. */
  public static ByteString senderOf(ByteString requestId) {
    return requestId.substring(0, Math.min(requestId.size(), ID_BYTES));
  }

  /** The future fails after {@link #REPLY_TIMEOUT}; the command may still take effect then. */
  @Override
  public CompletableFuture<byte[]> send(String topic, int partition, byte[] command) {
    ByteString requestId = id.concat(Bytes.of(serial.incrementAndGet()));
    var reply = new CompletableFuture<byte[]>();
    waiting.put(requestId, reply);
    if (partitionsInUse.getAndAccumulate(partition + 1, Math::max) <= partition) {
      replies.wakeup();
    }
    try {
      var _ =
          producer.send(
              new ProducerRecord<>(
                  topic, partition, requestId.toByteArray(), command, RequestIds.headers()),
              (_, failure) -> {
                if (failure != null) {
                  reply.completeExceptionally(failure);
                }
              });
    } catch (KafkaException | IllegalStateException e) {
      reply.completeExceptionally(e);
    }
    return reply
        .orTimeout(REPLY_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .handle((bytes, failure) -> {
          waiting.remove(requestId);
          if (failure != null) {
            String why = failure instanceof TimeoutException ? "timed out" : failure.getMessage();
            throw Refusal.unavailable("no reply from %s-%d: %s".formatted(topic, partition, why));
          }
          return bytes;
        });
  }

  /** Waits for the result of {@link #send}, or of something that follows from it. */
  public static <T> T reply(Future<T> pending) {
    return Waiting.get(pending, REPLY_TIMEOUT.multipliedBy(2), "a reply");
  }

  private void listen() {
    try (replies) {
      while (!closing) {
        try {
          if (replies.assignment().size() < partitionsInUse.get()) {
            // The new partitions are read from their start.
            replies.assign(partitions());
          }
          replies.poll(Duration.ofSeconds(10)).forEach(this::deliver);
        } catch (WakeupException woken) {
          // The sender is closing, or has met a new partition.
        } catch (KafkaException e) {
          LOG.warn("Could not read replies", e);
          Waiting.pause(Duration.ofSeconds(1), "Kafka");
        }
      }
    }
  }

  private List<TopicPartition> partitions() {
    return IntStream.range(0, partitionsInUse.get())
        .mapToObj(it -> new TopicPartition(repliesTopic, it))
        .toList();
  }

  private void deliver(ConsumerRecord<byte[], byte[]> record) {
    if (record.key() != null && record.value() != null) {
      deliver(Bytes.wrap(record.key()), record.value());
    }
  }

  /** The first reply to a request counts. */
  public void deliver(ByteString requestId, byte[] reply) {
    CompletableFuture<byte[]> pending = waiting.get(requestId);
    if (pending != null) {
      pending.complete(reply);
    }
  }

  @Override
  public void close() {
    closing = true;
    replies.wakeup();
    producer.close(Duration.ofSeconds(2));
    Waiting.join(listener, Duration.ofSeconds(2));
    waiting.values().forEach(reply -> reply.completeExceptionally(Refusal.unavailable("stopping")));
  }
}
