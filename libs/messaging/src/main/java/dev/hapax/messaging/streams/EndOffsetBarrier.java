package dev.hapax.messaging.streams;

import static java.util.Objects.requireNonNull;

import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.Waiting;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks Kafka where a topic's partitions end, which is safe only where no other broker can have
 * taken the lead. Callers who arrive while one request is out share the next, so many reads cost
 * one check and none gets an answer older than its question.
 */
final class EndOffsetBarrier implements ReadBarrier {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final Consumer<byte[], byte[]> consumer;
  private final String topic;
  private final Thread thread;
  private Map<TopicPartition, CompletableFuture<Long>> next = new HashMap<>();

  EndOffsetBarrier(Kafka kafka, String topic) {
    this.topic = topic;
    consumer = kafka.consumer(Map.of());
    // The consumer never polls. The assignment keeps the topic's leaders in its memory.
    consumer.assign(List.of(new TopicPartition(topic, 0)));
    thread = Thread.ofPlatform().daemon().name(topic + "-ends").start(this::run);
  }

  @Override
  public synchronized CompletableFuture<Long> positionOf(int partition) {
    notifyAll();
    return next.computeIfAbsent(
        new TopicPartition(topic, partition), _ -> new CompletableFuture<>());
  }

  private void run() {
    try {
      while (true) {
        answer(takeNext());
      }
    } catch (InterruptedException closing) {
      consumer.close();
    }
  }

  private synchronized Map<TopicPartition, CompletableFuture<Long>> takeNext()
      throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    while (next.isEmpty()) {
      wait();
    }
    Map<TopicPartition, CompletableFuture<Long>> batch = next;
    next = new HashMap<>();
    return batch;
  }

  private void answer(Map<TopicPartition, CompletableFuture<Long>> batch) {
    try {
      Map<TopicPartition, Long> ends = consumer.endOffsets(batch.keySet(), TIMEOUT);
      batch.forEach((partition, end) -> end.complete(requireNonNull(ends.get(partition))));
    } catch (RuntimeException e) {
      batch.values().forEach(end -> end.completeExceptionally(e));
    }
  }

  @Override
  public void close() {
    thread.interrupt();
    Waiting.join(thread, Duration.ofSeconds(2));
  }
}
