package dev.hapax.standalone.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metadata.PartitionRecord;
import org.apache.kafka.common.metadata.TopicRecord;
import org.apache.kafka.common.network.ListenerName;
import org.apache.kafka.image.MetadataDelta;
import org.apache.kafka.image.MetadataImage;
import org.apache.kafka.image.MetadataProvenance;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.server.common.KRaftVersion;
import org.junit.jupiter.api.Test;

class LeaderlessAwareCacheTest {
  private static final ListenerName LISTENER = new ListenerName("BROKER");

  @Test
  void aPartitionWithoutALeaderIsToldFromOneThatDoesNotExist() {
    var cache =
        withALeaderlessPartition(new LeaderlessAwareCache(1, () -> KRaftVersion.KRAFT_VERSION_0));

    assertThat(cache.getPartitionLeaderEndpoint("topic", 0, LISTENER)).contains(Node.noNode());
    assertThat(cache.getPartitionLeaderEndpoint("topic", 1, LISTENER)).isEmpty();
  }

  /** Once this fails, Kafka has been mended and the workaround can go. */
  @Test
  void kafkasOwnCacheStillNeedsTheWorkaround() {
    var cache =
        withALeaderlessPartition(new KRaftMetadataCache(1, () -> KRaftVersion.KRAFT_VERSION_0));

    assertThat(cache.getPartitionLeaderEndpoint("topic", 0, LISTENER)).isEmpty();
  }

  private static KRaftMetadataCache withALeaderlessPartition(KRaftMetadataCache cache) {
    Uuid id = Uuid.randomUuid();
    MetadataDelta delta = new MetadataDelta.Builder().setImage(MetadataImage.EMPTY).build();
    delta.replay(new TopicRecord().setName("topic").setTopicId(id));
    delta.replay(
        new PartitionRecord()
            .setTopicId(id)
            .setPartitionId(0)
            .setReplicas(List.of(1))
            .setLeader(-1));
    cache.setImage(delta.apply(MetadataProvenance.EMPTY));
    return cache;
  }
}
