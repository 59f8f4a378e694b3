package dev.hapax.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hapax.messaging.TopicCheck;
import dev.hapax.messaging.TopicSettings;
import dev.hapax.messaging.Topics;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.kafka.EmbeddedBroker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicSettingsIT {
  private static final long TERABYTE = 1_000_000_000_000L;
  private static final String NEVER = Long.toString(Long.MAX_VALUE);
  private static final ConfigResource CHANGELOG =
      new ConfigResource(ConfigResource.Type.TOPIC, "hapax.dedup-state-changelog");
  private static final ConfigResource BROKERS = new ConfigResource(ConfigResource.Type.BROKER, "");

  @TempDir Path folder;
  private Admin admin;

  @Test
  void aStartMakesExistingTopicsSyncAndGrowAndRefusesBrokersThatDoNotSync() throws Exception {
    EmbeddedBroker.format(folder);
    try (var broker = new EmbeddedBroker(folder);
        Admin opened = broker.clients().admin()) {
      admin = opened;
      Topics topics = establish(1L << 30);
      set(CHANGELOG, "flush.messages", NEVER);
      set(BROKERS, "log.flush.interval.messages", NEVER);
      await()
          .atMost(Server.PATIENCE)
          .untilAsserted(() ->
              assertThatThrownBy(() -> TopicCheck.require(admin, topics, /* isTrial= */ false))
                  .hasMessageContaining("flush.messages of " + CHANGELOG.name())
                  .hasMessageContaining("log.flush.interval.messages of the brokers must be 1"));

      establish(20 * TERABYTE);

      assertThat(get("flush.messages")).isEqualTo(1);
      // Each segment takes two of a process's 65,530 memory maps.
      assertThat(20 * TERABYTE / get("segment.bytes")).isLessThan(65_530 / 2);
      // The time index has 12 bytes for every 4 KiB, and a full one ends its segment.
      assertThat(get("segment.index.bytes") / 12 * 4096).isGreaterThan(get("segment.bytes"));

      long grown = get("segment.bytes");
      establish(1L << 30);
      assertThat(get("segment.bytes")).isEqualTo(grown);

      // With replicas, the topic of segments syncs too.
      new TopicSettings(TERABYTE, 3).update(admin, topics);
      set(BROKERS, "log.flush.interval.messages", "1");
      await()
          .atMost(Server.PATIENCE)
          .untilAsserted(() ->
              assertThatThrownBy(() -> TopicCheck.require(admin, topics, /* isTrial= */ false))
                  .hasMessageContaining("replication factor")
                  .hasMessageNotContaining("flush"));
    }
  }

  private Topics establish(long diskBytes) {
    return Topics.createOrUpdate(admin, () -> 16, 1, (short) 1, diskBytes);
  }

  private long get(String name) throws ExecutionException, InterruptedException {
    return Long.parseLong(
        admin.describeConfigs(List.of(CHANGELOG)).all().get().get(CHANGELOG).get(name).value());
  }

  private void set(ConfigResource where, String name, String value)
      throws ExecutionException, InterruptedException {
    var change = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
    admin.incrementalAlterConfigs(Map.of(where, List.of(change))).all().get();
  }
}
