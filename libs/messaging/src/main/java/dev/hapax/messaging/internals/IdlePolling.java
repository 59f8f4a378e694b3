package dev.hapax.messaging.internals;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;

/**
 * Lets a stream thread sleep while it has nothing to commit. Streams commits only between polls, so
 * those must be short; but an idle thread would spin on them, and start its commit interval anew
 * each time round. After a long poll, a lone command is committed at once.
 */
public final class IdlePolling extends DefaultKafkaClientSupplier {
  /**
   * A record ends the wait early, so this delays only maintenance, the start of a restored task,
   * and stopping.
   */
  private static final Duration IDLE_WAIT = Duration.ofMillis(250);

  /**
   * After a poll with this many records more are likely, and the first of them should not get a
   * commit to itself.
   */
  private static final int BURST_RECORDS = 8;

  @Override
  public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
      private long busyUntil = System.nanoTime();

      @Override
      public ConsumerRecords<byte[], byte[]> poll(Duration wait) {
        boolean busy = StreamThreads.hasUncommitted() || System.nanoTime() - busyUntil < 0;
        ConsumerRecords<byte[], byte[]> records =
            super.poll(busy || wait.isZero() ? wait : IDLE_WAIT);
        if (records.count() >= BURST_RECORDS) {
          busyUntil = System.nanoTime() + IDLE_WAIT.toNanos();
        }
        return records;
      }
    };
  }
}
