package dev.hapax.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.streams.PartitionedService;
import dev.hapax.standalone.kafka.EmbeddedBroker;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLagIT {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path folder;
  private final CountDownLatch stuck = new CountDownLatch(1);
  private final CountDownLatch freed = new CountDownLatch(1);

  @Test
  void theLagCountsWhatWaitsBehindAStuckCommandAndFallsBackToZero() throws Exception {
    EmbeddedBroker.format(folder.resolve("kafka"));
    try (var broker = new EmbeddedBroker(folder.resolve("kafka"));
        var admin = broker.clients().admin()) {
      Kafka kafka = broker.clients();
      Topics.Service topics = Topics.createOrUpdate(admin, () -> 2, 1, (short) 1, 1L << 30).dedup();
      try (var service = start(kafka, topics);
          var producer = kafka.producer()) {
        var metrics = new SimpleMeterRegistry();
        service.reportTo(metrics);
        Gauge gauge = metrics.get("hapax.command.lag").gauge();
        Waiting.until(service::isReady, PATIENCE, "the service");
        var command = new ProducerRecord<byte[], byte[]>(topics.commands(), 1, null, new byte[1]);

        long idleEnd = awaitMarker(service, admin, topics, 0);
        long busyEnd = awaitMarker(service, admin, topics, 1);

        producer.send(command).get();
        Waiting.atMost(stuck, PATIENCE);
        for (int i = 0; i < 4; i++) {
          producer.send(command).get();
        }
        try {
          // The owner may have sent its marker twice, so the log says how many records wait.
          assertThat(service.lagOf(1)).isBetween(5L, endOf(admin, topics, 1) - busyEnd);
          assertThat(service.lagOf(0)).isBetween(0L, endOf(admin, topics, 0) - idleEnd);
          assertThat((long) gauge.value()).isBetween(5L, endOf(admin, topics, 1) - busyEnd);
        } finally {
          freed.countDown();
        }

        Waiting.until(() -> service.lagOf(1) == 0, PATIENCE, "the commands");
        Waiting.until(() -> gauge.value() == 0, PATIENCE, "the gauge");
      }
    }
  }

  /** A new owner appends a marker in the background. Returns an offset past it that is answered. */
  private static long awaitMarker(
      PartitionedService service, Admin admin, Topics.Service topics, int partition) {
    Waiting.until(() -> endOf(admin, topics, partition) > 0, PATIENCE, "the marker");
    long end = endOf(admin, topics, partition);
    Waiting.until(() -> service.lagOf(partition) == 0, PATIENCE, "the marker's commit");
    return end;
  }

  private static long endOf(Admin admin, Topics.Service topics, int number) {
    var partition = new TopicPartition(topics.commands(), number);
    return Waiting.get(
            admin.listOffsets(Map.of(partition, OffsetSpec.latest())).partitionResult(partition),
            PATIENCE,
            "Kafka")
        .offset();
  }

  private PartitionedService start(Kafka kafka, Topics.Service topics) {
    var node = new PartitionedService.Node("test", folder.resolve("state"), 0, /* isAlone= */ true);
    return new PartitionedService(
        kafka, topics, node, (_, _) -> new Sticking(), (_, _, _) -> new byte[0]);
  }

  private final class Sticking implements StateMachine {
    @Override
    public void apply(ByteString requestId, byte[] command, Replies replies) {
      stuck.countDown();
      Waiting.atMost(freed, PATIENCE);
    }

    @Override
    public void maintain() {}
  }
}
