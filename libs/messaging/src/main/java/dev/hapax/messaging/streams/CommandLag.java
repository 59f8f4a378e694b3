package dev.hapax.messaging.streams;

import static java.util.Objects.requireNonNull;

import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.state.StateView;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Counts the commands that are in Kafka and not yet answered. The consumer's own figure will not
 * do: it leaves out what has been fetched, and stands still while its thread is stuck.
 */
final class CommandLag {
  /** A scrape of the metrics must not time out first. */
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final Admin admin;
  private final String topic;

  CommandLag(Admin admin, String topic) {
    this.admin = admin;
    this.topic = topic;
  }

  /** Takes the states by partition, and refuses as UNAVAILABLE if Kafka does not answer. */
  long greatestOf(Map<Integer, ? extends StateView> states) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    states.keySet().forEach(it -> asked.put(new TopicPartition(topic, it), OffsetSpec.latest()));
    var options = new ListOffsetsOptions().timeoutMs((int) TIMEOUT.toMillis());
    return Waiting.get(admin.listOffsets(asked, options).all(), TIMEOUT, "Kafka")
        .entrySet()
        .stream()
        .mapToLong(end ->
            end.getValue().offset()
                - requireNonNull(states.get(end.getKey().partition())).position())
        // A state may have passed the end meanwhile.
        .reduce(0, Math::max);
  }
}
