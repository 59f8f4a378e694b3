package dev.hapax.messaging.internals;

import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Tells whether replaying a changelog's tail brings a store up to date. Compaction drops deletions
 * in the end, so a store from before it would keep deleted keys for good.
 *
 * <p>Every transaction ends with a position record, which the next one supersedes. While the one
 * that a store ends on is still in the log, compaction has not passed it.
 */
public final class Changelog implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Duration POLL = Duration.ofMillis(100);

  private final String topic;
  private final Duration deletionsKept;
  private final Consumer<byte[], byte[]> consumer;

  /** The function makes a consumer with the given settings. */
  public Changelog(
      String topic,
      Duration deletionsKept,
      Function<Map<String, Object>, Consumer<byte[], byte[]>> consumers) {
    this.topic = topic;
    this.deletionsKept = deletionsKept;
    consumer =
        consumers.apply(
            Map.of(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none",
                ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 1,
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0));
  }

  /**
   * Returns whether compaction may have dropped a deletion during this long, with a wide margin.
   */
  boolean mayForgetWithin(Duration gap) {
    return gap.compareTo(deletionsKept.dividedBy(4)) > 0;
  }

  TopicPartition partition(int number) {
    return new TopicPartition(topic, number);
  }

  synchronized boolean holdsPosition(TopicPartition partition, long offset, byte[] position) {
    consumer.assign(List.of(partition));
    try {
      if (offset >= consumer.endOffsets(List.of(partition), TIMEOUT).getOrDefault(partition, 0L)) {
        return false;
      }
      consumer.seek(partition, offset);
      long deadline = System.nanoTime() + TIMEOUT.toNanos();
      while (consumer.position(partition) <= offset) {
        if (System.nanoTime() - deadline > 0) {
          throw new TimeoutException("no answer for offset " + offset);
        }
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
          if (record.offset() == offset) {
            return Arrays.equals(record.key(), StateView.POSITION_KEY.toByteArray())
                && Arrays.equals(record.value(), position);
          }
        }
      }
      return false;
    } catch (OffsetOutOfRangeException e) {
      return false;
    } catch (TimeoutException e) {
      // On Kafka's own exception, Streams would carry on later with the store unchecked.
      throw new Refusal(Reason.UNAVAILABLE, "could not read " + partition, e);
    } finally {
      consumer.unsubscribe();
    }
  }

  @Override
  public synchronized void close() {
    consumer.close();
  }
}
