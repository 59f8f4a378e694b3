package dev.hapax.messaging.streams;

import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Finds the end of a command log by appending an empty record to it. A broker that has lost the
 * lead without knowing it would still name its own end, but it cannot get a record replicated.
 *
 * <p>Reads that arrive while a record is on its way share the next one.
 */
final class ReadBarrier {
  /** The producer gives up before this. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final Producer<byte[], byte[]> producer;
  private final String topic;
  private final Map<Integer, Partition> partitions = new ConcurrentHashMap<>();

  ReadBarrier(Producer<byte[], byte[]> producer, String topic) {
    this.topic = topic;
    this.producer = producer;
  }

  /** The position lies past every command that was answered before this call. */
  CompletableFuture<Long> positionOf(int partition) {
    return partitions.computeIfAbsent(partition, Partition::new).join();
  }

  private final class Partition {
    private final int number;
    private @Nullable CompletableFuture<Long> next;
    private boolean isSending;

    /**
     * This barrier wrote every record from the first of these offsets to just before the second.
     */
    private long ownFrom;

    private long ownTo;

    Partition(int number) {
      this.number = number;
    }

    synchronized CompletableFuture<Long> join() {
      if (next == null) {
        next = new CompletableFuture<>();
      }
      if (!isSending) {
        isSending = true;
        Thread.ofVirtual().start(this::sendWhileAsked);
      }
      return next;
    }

    private void sendWhileAsked() {
      for (CompletableFuture<Long> reads = takeNext(); reads != null; reads = takeNext()) {
        try {
          reads.complete(append());
        } catch (RuntimeException e) {
          reads.completeExceptionally(e);
        }
      }
    }

    private synchronized @Nullable CompletableFuture<Long> takeNext() {
      CompletableFuture<Long> taken = next;
      next = null;
      isSending = taken != null;
      return taken;
    }

    /** Empty records change nothing, so no read waits for the owner to pass them. */
    private long append() {
      RecordMetadata record =
          Waiting.get(
              producer.send(new ProducerRecord<>(topic, number, null, null)), TIMEOUT, "Kafka");
      if (!record.hasOffset()) {
        throw Refusal.unavailable("Kafka did not say where it put a record");
      }
      if (record.offset() != ownTo) {
        ownFrom = record.offset();
      }
      ownTo = record.offset() + 1;
      return ownFrom;
    }
  }
}
