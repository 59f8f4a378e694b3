package dev.hapax.messaging.streams;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks Kafka where a topic's partitions end. Callers who arrive while one request is out share the
 * next, so many reads cost one check and none gets an answer older than its question.
 */
final class LogEnds {
  private final Admin admin;
  private final String topic;
  private Map<Integer, CompletableFuture<Long>> next = new HashMap<>();
  private boolean asking;

  LogEnds(Admin admin, String topic) {
    this.admin = admin;
    this.topic = topic;
  }

  synchronized CompletableFuture<Long> endOf(int partition) {
    CompletableFuture<Long> end = next.computeIfAbsent(partition, _ -> new CompletableFuture<>());
    if (!asking) {
      ask();
    }
    return end;
  }

  private synchronized void ask() {
    Map<Integer, CompletableFuture<Long>> batch = next;
    next = new HashMap<>();
    asking = !batch.isEmpty();
    if (!asking) {
      return;
    }
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    batch.keySet().forEach(it -> request.put(new TopicPartition(topic, it), OffsetSpec.latest()));
    var _ =
        admin
            .listOffsets(request)
            .all()
            .whenComplete((ends, failure) -> {
              if (failure == null) {
                ends.forEach((partition, end) ->
                    requireNonNull(batch.get(partition.partition())).complete(end.offset()));
              } else {
                batch.values().forEach(end -> end.completeExceptionally(failure));
              }
              ask();
            });
  }
}
