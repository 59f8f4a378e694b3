package dev.hapax.messaging.internals;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/**
 * Lets a stream thread sleep. Streams commits only between polls, so those are short while a commit
 * may be waiting for its turn.
 */
public final class IdlePolling extends DefaultKafkaClientSupplier {
  /** Commands that wait for a commit gather for this long, to share its twenty or so syncs. */
  public static final Duration BETWEEN_COMMITS = Duration.ofMillis(25);

  /**
   * A record ends the wait early, so this delays only maintenance, the start of a restored task,
   * and stopping.
   */
  private static final Duration IDLE_WAIT = Duration.ofMillis(250);

  @Override
  public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
      @Override
      public ConsumerRecords<byte[], byte[]> poll(Duration wait) {
        boolean busy =
            StreamThreads.sinceLastCommit().compareTo(BETWEEN_COMMITS.multipliedBy(2)) < 0;
        return super.poll(busy || wait.isZero() ? wait : IDLE_WAIT);
      }
    };
  }
}
