package dev.hapax.messaging;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The settings of Hapax's topics.
 *
 * @param diskBytes the size of Kafka's disk, or {@link #UNKNOWN_DISK}
 */
public record TopicSettings(long diskBytes, int replicas) {
  public static final long UNKNOWN_DISK = Long.MAX_VALUE;

  private static final Logger LOG = LoggerFactory.getLogger(TopicSettings.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final int MIB = 1 << 20;

  /**
   * A broker needs a file descriptor and two memory maps for each log segment, and Linux gives a
   * process 65,530 maps. This many segments fill the disk, which leaves room for half-empty ones.
   */
  private static final int CHANGELOG_SEGMENTS_PER_DISK = 8192;

  private static final int LARGEST_SEGMENT_BYTES = 1024 * MIB;

  /** A full index ends a segment too. The larger of the two takes 12 bytes for every 4 KiB. */
  private static final int SEGMENT_BYTES_PER_INDEX_BYTE = 256;

  /** Kafka starts a segment every week, and only compaction merges the small ones that result. */
  private static final Duration MAX_COMPACTION_LAG = Duration.ofDays(30);

  /**
   * An existing topic gets these settings anew if the predicate holds for its value and the wanted
   * one.
   */
  private static final Map<String, BiPredicate<Long, Long>> UPDATED =
      Map.of(
          TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG, (value, wanted) -> value > wanted,
          TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG, (value, wanted) -> value > wanted,
          TopicConfig.SEGMENT_BYTES_CONFIG, (value, wanted) -> value < wanted,
          TopicConfig.SEGMENT_INDEX_BYTES_CONFIG, (value, wanted) -> value < wanted);

  Map<String, String> ofSegments(int shards) {
    Map<String, String> settings = keptUntilConsumed(logFileBytes(1, shards));
    // No upload is acknowledged while its data is only here, so a lone broker need not sync it.
    // Replicas must: if each loses a different tail, the followers may never catch up again.
    if (replicas == 1) {
      settings.put(TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG, Long.toString(Long.MAX_VALUE));
    }
    return settings;
  }

  /** Returns the settings of each of the service's topics, by the topic's name. */
  Map<String, Map<String, String>> of(Topics.Service service) {
    int fileBytes = logFileBytes(8, service.partitions());
    return Map.of(
        service.commands(), keptUntilConsumed(fileBytes),
        service.replies(), shortLived(fileBytes),
        service.changelog(), compacted());
  }

  /**
   * Makes existing topics sync every write, and lets their segments grow. If Kafka does not allow
   * that, {@link TopicCheck} refuses what is unsafe.
   */
  public void update(Admin admin, Topics topics) {
    Map<ConfigResource, Map<String, String>> wanted = new HashMap<>();
    wanted.put(
        new ConfigResource(ConfigResource.Type.TOPIC, Topics.SEGMENTS),
        ofSegments(topics.shards()));
    for (Topics.Service service : List.of(topics.dedup(), topics.catalog())) {
      of(service)
          .forEach((name, settings) ->
              wanted.put(new ConfigResource(ConfigResource.Type.TOPIC, name), settings));
    }
    Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
    Waiting.get(admin.describeConfigs(wanted.keySet()).all(), TIMEOUT, "Kafka")
        .forEach((topic, config) ->
            changes.put(topic, changes(config, requireNonNull(wanted.get(topic)))));
    changes.values().removeIf(Collection::isEmpty);
    if (changes.isEmpty()) {
      return;
    }
    try {
      Waiting.get(admin.incrementalAlterConfigs(changes).all(), TIMEOUT, "Kafka");
    } catch (Refusal refusal) {
      LOG.warn(
          "The topics' settings could not be updated to {}: {}", changes, refusal.getMessage());
      return;
    }
    // A broker learns of a change a moment after the controller has made it.
    Waiting.until(
        () ->
            Waiting.get(admin.describeConfigs(changes.keySet()).all(), TIMEOUT, "Kafka")
                .entrySet()
                .stream()
                .allMatch(it ->
                    changes(it.getValue(), requireNonNull(wanted.get(it.getKey()))).isEmpty()),
        TIMEOUT,
        "the topics' new settings");
  }

  private static List<AlterConfigOp> changes(Config config, Map<String, String> wanted) {
    List<AlterConfigOp> changes = new ArrayList<>();
    UPDATED.forEach((name, isOutdated) -> {
      ConfigEntry entry = config.get(name);
      String value = wanted.get(name);
      if (entry != null
          && value != null
          && isOutdated.test(Long.valueOf(entry.value()), Long.valueOf(value))) {
        changes.add(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET));
      }
    });
    return changes;
  }

  /**
   * Kafka deletes whole log files, so their size is what each partition holds at rest. That must
   * not crowd a small disk.
   */
  private int logFileBytes(int divisor, int partitions) {
    int forAllPartitions = Math.clamp(diskBytes / 128, MIB, 64 * MIB) / divisor;
    return Math.max(Kafka.MAX_RECORD_BYTES, forAllPartitions / partitions);
  }

  /** A record stays until a {@link LogTrimmer} sees that it has been consumed. */
  private static Map<String, String> keptUntilConsumed(int fileBytes) {
    Map<String, String> settings = common(fileBytes);
    settings.put(TopicConfig.RETENTION_MS_CONFIG, "-1");
    settings.put(TopicConfig.RETENTION_BYTES_CONFIG, "-1");
    return settings;
  }

  /** A reply is of use only to a sender who is still waiting. */
  private static Map<String, String> shortLived(int fileBytes) {
    Map<String, String> settings = common(fileBytes);
    settings.put(TopicConfig.RETENTION_MS_CONFIG, "120000");
    settings.put(TopicConfig.RETENTION_BYTES_CONFIG, Integer.toString(2 * fileBytes));
    return settings;
  }

  private Map<String, String> compacted() {
    int fileBytes =
        Math.clamp(
            diskBytes / CHANGELOG_SEGMENTS_PER_DISK, Kafka.MAX_RECORD_BYTES, LARGEST_SEGMENT_BYTES);
    Map<String, String> settings = common(fileBytes);
    settings.put(
        TopicConfig.SEGMENT_INDEX_BYTES_CONFIG,
        Integer.toString(Math.max(64 * 1024, fileBytes / SEGMENT_BYTES_PER_INDEX_BYTE)));
    settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
    settings.put(
        TopicConfig.DELETE_RETENTION_MS_CONFIG, Long.toString(Topics.DELETIONS_KEPT.toMillis()));
    settings.put(
        TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG, Long.toString(MAX_COMPACTION_LAG.toMillis()));
    return settings;
  }

  private static Map<String, String> common(int fileBytes) {
    return new HashMap<>(
        Map.of(
            TopicConfig.SEGMENT_BYTES_CONFIG,
            Integer.toString(fileBytes),
            // Replicas in memory do not survive a power cut of all brokers.
            TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG,
            "1",
            TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
            Integer.toString(Kafka.MAX_RECORD_BYTES),
            TopicConfig.FILE_DELETE_DELAY_MS_CONFIG,
            "500",
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_DELETE,
            TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG,
            "false",
            // Retention must not depend on the senders' clocks.
            TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG,
            "LogAppendTime"));
  }
}
