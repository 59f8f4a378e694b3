package dev.hapax.messaging.streams;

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
 * each time round. After a rest, a lone command is committed at once.
 */
final class RestingClients extends DefaultKafkaClientSupplier {
  /** A record ends it. It only delays maintenance, a restored task's start, and stopping. */
  private static final Duration REST = Duration.ofMillis(250);

  /** More are coming then, and the first of them should not get a commit to itself. */
  private static final int CROWD = 8;

  @Override
  public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
      private long awakeUntil = System.nanoTime();

      @Override
      public ConsumerRecords<byte[], byte[]> poll(Duration wait) {
        boolean awake =
            RecoveringStore.threadHasUncommitted() || System.nanoTime() - awakeUntil < 0;
        ConsumerRecords<byte[], byte[]> records = super.poll(awake || wait.isZero() ? wait : REST);
        if (records.count() >= CROWD) {
          awakeUntil = System.nanoTime() + REST.toNanos();
        }
        return records;
      }
    };
  }
}
