package dev.hapax.messaging;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;

/** The topics of a cluster. */
public record Topics(int shards, int catalogPartitions) {
  public static final String SEGMENTS = "hapax.dedup.segments";
  public static final String CONTAINER_WRITERS = "hapax.dedup.writers";

  /** A changelog keeps deletions for this long after compaction has seen them. */
  public static final Duration DELETIONS_KEPT = Duration.ofDays(1);

  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** A service on Kafka Streams. Senders read all partitions of its replies. */
  public record Service(String name, int partitions) {
    public static final String STORE = "state";

    public String commands() {
      return name + ".commands";
    }

    public String replies() {
      return name + ".replies";
    }

    List<String> topics() {
      return List.of(commands(), replies(), changelog());
    }

    /** Kafka Streams derives the same name from those of the service and its store. */
    public String changelog() {
      return name + "-" + STORE + "-changelog";
    }
  }

  public Service dedup() {
    return new Service("hapax.dedup", shards);
  }

  public Service catalog() {
    return new Service("hapax.catalog", catalogPartitions);
  }

  /** Returns the topics with their present partition counts, or nothing until all exist. */
  public static Optional<Topics> existing(Admin admin) {
    var any = new Topics(1, 1);
    Map<String, Integer> counts = partitionCounts(admin, any.names());
    return counts.size() < any.names().size()
        ? Optional.empty()
        : Optional.of(
            new Topics(fewest(counts, any.ofShards()), fewest(counts, any.catalog().topics())));
  }

  /**
   * Makes the topics that are missing, and updates the settings of the others. The counts are asked
   * for only where no topic tells them.
   */
  public static Topics createOrUpdate(
      Admin admin, IntSupplier shards, int catalogPartitions, short replicas, long diskBytes) {
    String ofCatalog = new Topics(1, 1).catalog().commands();
    Map<String, Integer> counts = partitionCounts(admin, List.of(SEGMENTS, ofCatalog));
    new Topics(
            counts.containsKey(SEGMENTS) ? counts.get(SEGMENTS) : shards.getAsInt(),
            counts.getOrDefault(ofCatalog, catalogPartitions))
        .create(admin, replicas, diskBytes);
    // Another node may have come first, and not every broker knows of a new topic at once.
    var made = new AtomicReference<Topics>();
    Waiting.until(
        () -> {
          existing(admin).ifPresent(made::set);
          return made.get() != null;
        },
        TIMEOUT,
        "the new topics");
    Topics topics = requireNonNull(made.get());
    new TopicSettings(diskBytes, replicas).update(admin, topics);
    return topics;
  }

  /**
   * Adds partitions for a split. It does so in one request, since Kafka Streams wants as many
   * changelogs as command logs.
   */
  public void growShards(Kafka kafka, int count) {
    try (Admin admin = kafka.admin()) {
      growShards(admin, count);
    }
  }

  private void growShards(Admin admin, int count) {
    Map<String, NewPartitions> growth = new HashMap<>();
    partitionCounts(admin, ofShards())
        .forEach((topic, partitions) -> {
          if (partitions < count) {
            growth.put(topic, NewPartitions.increaseTo(count));
          }
        });
    if (!growth.isEmpty()) {
      Waiting.get(admin.createPartitions(growth).all(), TIMEOUT, "Kafka to add partitions");
    }
  }

  List<String> names() {
    return Stream.concat(ofShards().stream(), catalog().topics().stream()).toList();
  }

  private List<String> ofShards() {
    return Stream.concat(Stream.of(SEGMENTS), dedup().topics().stream()).toList();
  }

  private static int fewest(Map<String, Integer> counts, List<String> topics) {
    return topics.stream().mapToInt(it -> counts.getOrDefault(it, 0)).min().orElseThrow();
  }

  /** Leaves out the topics that do not exist. */
  private static Map<String, Integer> partitionCounts(Admin admin, List<String> topics) {
    Set<String> all = Waiting.get(admin.listTopics().names(), TIMEOUT, "Kafka");
    return Waiting.get(
            admin.describeTopics(topics.stream().filter(all::contains).toList()).allTopicNames(),
            TIMEOUT,
            "Kafka")
        .values()
        .stream()
        .collect(Collectors.toMap(TopicDescription::name, it -> it.partitions().size()));
  }

  private void create(Admin admin, short replicas, long diskBytes) {
    var settings = new TopicSettings(diskBytes, replicas);
    // This topic comes first and alone, because the shard count is read from it.
    create(
        admin,
        List.of(new NewTopic(SEGMENTS, shards, replicas).configs(settings.ofSegments(shards))));

    List<NewTopic> topics = new ArrayList<>();
    for (Service service : List.of(dedup(), catalog())) {
      settings
          .of(service)
          .forEach((name, own) ->
              topics.add(new NewTopic(name, service.partitions(), replicas).configs(own)));
    }
    create(admin, topics);
  }

  private static void create(Admin admin, List<NewTopic> topics) {
    for (NewTopic topic : topics) {
      topic
          .configs()
          .put(
              TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG,
              Integer.toString(topic.replicationFactor() / 2 + 1));
    }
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
}
