package dev.hapax.messaging;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the settings of an existing Kafka under which Hapax would lose data. */
public final class TopicCheck {
  private static final Logger LOG = LoggerFactory.getLogger(TopicCheck.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final int SAFE_REPLICAS = 3;
  private static final int SAFE_IN_SYNC = 2;
  private static final String BROKER_FLUSH = "log.flush.interval.messages";

  private final Admin admin;
  private final boolean isTrial;
  private final List<String> faults = new ArrayList<>();

  private TopicCheck(Admin admin, boolean isTrial) {
    this.admin = admin;
    this.isTrial = isTrial;
  }

  /** Refuses with a list of all unsafe settings. A trial may do without replicas and syncs. */
  public static void require(Admin admin, Topics topics, boolean isTrial) {
    var check = new TopicCheck(admin, isTrial);
    check.topics(topics);
    if (!isTrial) {
      check.syncsOfKafkasTopics(topics);
      check.broker();
    }
    Refusal.require(
        check.faults.isEmpty(), "Kafka's settings are unsafe: " + String.join("; ", check.faults));
  }

  private void topics(Topics topics) {
    Map<String, TopicDescription> described =
        Waiting.get(admin.describeTopics(topics.names()).allTopicNames(), TIMEOUT, "Kafka");
    for (String name : topics.names()) {
      Config config = configOf(new ConfigResource(ConfigResource.Type.TOPIC, name));
      boolean isChangelog = name.endsWith("-changelog");
      expect(name, config, TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "false");
      expect(name, config, TopicConfig.CLEANUP_POLICY_CONFIG, isChangelog ? "compact" : "delete");
      atLeast(name, config, TopicConfig.MAX_MESSAGE_BYTES_CONFIG, Kafka.MAX_RECORD_BYTES);
      if (isChangelog) {
        atLeast(
            name,
            config,
            TopicConfig.DELETE_RETENTION_MS_CONFIG,
            (int) Topics.DELETIONS_KEPT.toMillis());
      } else if (!name.endsWith(".replies")) {
        expect(name, config, TopicConfig.RETENTION_MS_CONFIG, "-1");
        expect(name, config, TopicConfig.RETENTION_BYTES_CONFIG, "-1");
      }
      if (!isTrial) {
        expect(name, config, TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG, "1");
        atLeast(name, config, TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, SAFE_IN_SYNC);
        int replicas =
            requireNonNull(described.get(name)).partitions().stream()
                .mapToInt(it -> it.replicas().size())
                .min()
                .orElse(0);
        atLeast(name, "the replication factor", replicas, SAFE_REPLICAS);
      }
    }
  }

  /**
   * Kafka's own topics decide which transactions have committed. Where they do not exist yet or are
   * hidden, the broker's default counts, which any topic shows among its setting's synonyms.
   */
  private void syncsOfKafkasTopics(Topics topics) {
    var ours = new ConfigResource(ConfigResource.Type.TOPIC, topics.catalog().commands());
    ConfigEntry setting = configOf(ours).get(TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG);
    boolean syncsByDefault =
        setting != null
            && setting.synonyms().stream()
                .filter(it -> it.name().equals(BROKER_FLUSH))
                .limit(1)
                .anyMatch(it -> "1".equals(it.value()));
    for (String name : List.of("__transaction_state", "__consumer_offsets")) {
      boolean syncs =
          configIfShown(new ConfigResource(ConfigResource.Type.TOPIC, name))
              .flatMap(it -> valueOf(it, TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG))
              .map("1"::equals)
              .orElse(syncsByDefault);
      if (!syncs) {
        faults.add(
            "%s does not sync each write, so %s of the brokers must be 1"
                .formatted(name, BROKER_FLUSH));
      }
    }
  }

  private void broker() {
    String id =
        Waiting.get(admin.describeCluster().nodes(), TIMEOUT, "Kafka").iterator().next().idString();
    Config config = configIfShown(new ConfigResource(ConfigResource.Type.BROKER, id)).orElse(null);
    if (config == null) {
      LOG.warn(
          "This user may not read the brokers' settings, so the replicas of Kafka's own topics are not checked");
      return;
    }
    atLeast("broker " + id, config, "transaction.state.log.replication.factor", SAFE_REPLICAS);
    atLeast("broker " + id, config, "transaction.state.log.min.isr", SAFE_IN_SYNC);
    atLeast("broker " + id, config, "offsets.topic.replication.factor", SAFE_REPLICAS);
    expect("broker " + id, config, TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "false");
  }

  private Optional<Config> configIfShown(ConfigResource resource) {
    try {
      return Optional.of(configOf(resource));
    } catch (Refusal refusal) {
      Throwable cause = refusal.getCause() == null ? null : refusal.getCause().getCause();
      if (cause instanceof AuthorizationException
          || cause instanceof UnknownTopicOrPartitionException) {
        return Optional.empty();
      }
      throw refusal;
    }
  }

  private Config configOf(ConfigResource resource) {
    var options = new DescribeConfigsOptions().includeSynonyms(true);
    return requireNonNull(
        Waiting.get(admin.describeConfigs(List.of(resource), options).all(), TIMEOUT, "Kafka")
            .get(resource));
  }

  private void expect(String where, Config config, String setting, String wanted) {
    valueOf(config, setting)
        .filter(it -> !it.equals(wanted))
        .ifPresent(it ->
            faults.add("%s of %s is %s and must be %s".formatted(setting, where, it, wanted)));
  }

  private void atLeast(String where, Config config, String setting, int least) {
    valueOf(config, setting).ifPresent(it -> atLeast(where, setting, Long.parseLong(it), least));
  }

  private void atLeast(String where, String what, long value, int least) {
    if (value < least) {
      faults.add("%s of %s is %d and must be at least %d".formatted(what, where, value, least));
    }
  }

  /** A hosted Kafka may hide a setting. */
  private static Optional<String> valueOf(Config config, String setting) {
    return Optional.ofNullable(config.get(setting)).map(ConfigEntry::value);
  }
}
