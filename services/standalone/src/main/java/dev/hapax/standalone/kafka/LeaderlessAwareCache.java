package dev.hapax.standalone.kafka;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.common.KRaftVersion;

/**
 * Works around KAFKA-20734. Kafka 4.3 and 4.4 take a partition without a leader for a deleted one,
 * as after a power cut, and never write a finished transaction's markers to it. Its readers then
 * wait for good. With this cache, the markers wait for a leader.
 */
final class LeaderlessAwareCache extends KRaftMetadataCache {
  LeaderlessAwareCache(int brokerId, Supplier<KRaftVersion> version) {
    super(brokerId, version);
  }

  @Override
  public Optional<Node> getPartitionLeaderEndpoint(
      String topic, int partition, ListenerName listener) {
    return super.getPartitionLeaderEndpoint(topic, partition, listener)
        .or(() ->
            Optional.of(Node.noNode()).filter(_ -> contains(new TopicPartition(topic, partition))));
  }
}
