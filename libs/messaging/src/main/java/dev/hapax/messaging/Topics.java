package dev.hapax.messaging;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;

/** The topics of a cluster, sized so that Kafka's disk use does not follow the data stored. */
public record Topics(int shards, int catalogPartitions) {
  public static final String SEGMENTS = "hapax.dedup.segments";
  public static final String CONTAINER_WRITERS = "hapax.dedup.writers";
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final int MIB = 1 << 20;

  /** A service on Kafka Streams. Senders read all partitions of its replies. */
  public record Service(String name, int partitions) {
    public static final String STORE = "state";

    public String commands() {
      return name + ".commands";
    }

    public String replies() {
      return name + ".replies";
    }

    String changelog() {
      return name + "-" + STORE + "-changelog";
    }
  }

  public Service dedup() {
    return new Service("hapax.dedup", shards);
  }

  public Service catalog() {
    return new Service("hapax.catalog", catalogPartitions);
  }

  /** How many shards the cluster was made with, if it has been made. */
  public static OptionalInt existingShards(Admin admin) {
    if (!Waiting.get(admin.listTopics().names(), TIMEOUT, "Kafka").contains(SEGMENTS)) {
      return OptionalInt.empty();
    }
    Map<String, TopicDescription> topics =
        Waiting.get(admin.describeTopics(List.of(SEGMENTS)).allTopicNames(), TIMEOUT, "Kafka");
    return OptionalInt.of(requireNonNull(topics.get(SEGMENTS)).partitions().size());
  }

  /** Makes those that are missing. */
  public void create(Admin admin, short replicas, long diskBytes) {
    // What Kafka keeps at rest must not crowd a small disk.
    int share = Math.clamp(diskBytes / 128, MIB, 64 * MIB);
    // First and alone, because the shard count is read from it.
    Map<String, String> segments = consumed(logFileBytes(share, shards));
    // Nothing is acknowledged while it is only here, so it need not survive a power cut.
    segments.put(TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG, Long.toString(Long.MAX_VALUE));
    create(admin, List.of(new NewTopic(SEGMENTS, shards, replicas).configs(segments)));

    List<NewTopic> topics = new ArrayList<>();
    for (Service service : List.of(dedup(), catalog())) {
      int partitions = service.partitions();
      int fileBytes = logFileBytes(share / 8, partitions);
      topics.add(
          new NewTopic(service.commands(), partitions, replicas).configs(consumed(fileBytes)));
      topics.add(
          new NewTopic(service.replies(), partitions, replicas).configs(fleeting(fileBytes)));
      topics.add(
          new NewTopic(service.changelog(), partitions, replicas)
              .configs(compacted(logFileBytes(share / 2, partitions))));
    }
    create(admin, topics);
  }

  private static void create(Admin admin, List<NewTopic> topics) {
    for (var made : admin.createTopics(topics).values().values()) {
      try {
        Waiting.get(made, TIMEOUT, "Kafka to make a topic");
      } catch (Refusal refusal) {
        Throwable failure = refusal.getCause();
        if (failure == null || !(failure.getCause() instanceof TopicExistsException)) {
          throw refusal;
        }
      }
    }
  }

  /** Kafka deletes whole log files, so their size is what each partition holds at rest. */
  private static int logFileBytes(int forAllPartitions, int partitions) {
    return Math.max(Kafka.MAX_RECORD_BYTES, forAllPartitions / partitions);
  }

  /** Kept until a {@link LogTrimmer} sees that it has been consumed, however long that takes. */
  private static Map<String, String> consumed(int fileBytes) {
    Map<String, String> settings = common(fileBytes);
    settings.put(TopicConfig.RETENTION_MS_CONFIG, "-1");
    return settings;
  }

  /** Of use only to a sender who is still waiting. */
  private static Map<String, String> fleeting(int fileBytes) {
    Map<String, String> settings = common(fileBytes);
    settings.put(TopicConfig.RETENTION_MS_CONFIG, "120000");
    settings.put(TopicConfig.RETENTION_BYTES_CONFIG, Integer.toString(2 * fileBytes));
    return settings;
  }

  private static Map<String, String> compacted(int fileBytes) {
    Map<String, String> settings = common(fileBytes);
    settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
    return settings;
  }

  private static Map<String, String> common(int fileBytes) {
    return new HashMap<>(
        Map.of(
            TopicConfig.SEGMENT_BYTES_CONFIG,
            Integer.toString(fileBytes),
            TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
            Integer.toString(Kafka.MAX_RECORD_BYTES),
            TopicConfig.FILE_DELETE_DELAY_MS_CONFIG,
            "500",
            // Retention must not depend on the senders' clocks.
            TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG,
            "LogAppendTime"));
  }
}
