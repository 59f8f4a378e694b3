package dev.hapax.messaging.streams;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.LogTrimmer;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.internals.Changelog;
import dev.hapax.messaging.internals.IdlePolling;
import dev.hapax.messaging.internals.RecoveringStores;
import dev.hapax.messaging.internals.StreamThreads;
import dev.hapax.messaging.state.QueryHandler;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.messaging.PartitionQuery;
import dev.hapax.protocol.messaging.ReplyPoll;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.ThreadMetadata;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;
import org.apache.kafka.streams.state.Stores;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a state machine for each partition of a command topic. Each command takes effect exactly
 * once. Queries, and polls for early replies, come straight to the node.
 */
public final class PartitionedService implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionedService.class);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  /**
   * The name stays the same across restarts, so that a node gets its partitions back at once.
   *
   * @param standbys how many other nodes keep a copy of each partition's state
   * @param isAlone whether it is the only node, on the only broker. If not, it may hold no
   *     partition, and hands its own over when it stops.
   */
  public record Node(String name, Path stateFolder, int standbys, boolean isAlone) {
    /** A trim costs every broker a sync. Only standalone shares its disk with the data. */
    public Duration trimPeriod() {
      return Duration.ofSeconds(isAlone ? 1 : 15);
    }
  }

  private final Topics.Service service;
  private final QueryHandler queries;
  private final Node node;
  private final Map<Integer, OwnedPartition> owned = new ConcurrentHashMap<>();
  private final Mailboxes mailboxes = new Mailboxes();
  private final Admin admin;
  private final Producer<byte[], byte[]> producer;
  private final ReadBarrier barrier;
  private final CommandLag lag;
  private final LogTrimmer trimmer;
  private final RecoveringStores stores;
  private final KafkaStreams streams;

  public PartitionedService(
      Kafka kafka,
      Topics.Service service,
      Node node,
      StateMachine.Factory machines,
      QueryHandler queries) {
    this.service = service;
    this.queries = queries;
    this.node = node;
    admin = kafka.admin();
    producer = kafka.producer();
    barrier = new ReadBarrier(producer, service.commands());
    lag = new CommandLag(admin, service.commands());
    trimmer = new LogTrimmer(admin, service.name(), node.trimPeriod());
    stores =
        new RecoveringStores(
            service.name(),
            Topics.Service.STORE,
            new Changelog(service.changelog(), Topics.DELETIONS_KEPT, kafka::consumer));
    streams =
        new KafkaStreams(topology(machines), settings(kafka, service, node), new IdlePolling());
    streams.setUncaughtExceptionHandler(failure -> {
      if (!RecoveringStores.isKnownDamage(failure)) {
        LOG.error("A thread of {} failed and starts again", service.name(), failure);
      }
      Waiting.pause(Duration.ofSeconds(1), "the restart");
      if (!node.isAlone()) {
        removeThisThreadFromItsGroup();
      }
      return StreamThreadExceptionResponse.REPLACE_THREAD;
    });
    streams.start();
  }

  /**
   * The thread's successor joins under another name. Unless this call succeeds, it waits for the
   * old session to end.
   */
  private void removeThisThreadFromItsGroup() {
    var member = new MemberToRemove(StreamThreads.groupInstanceId(node.name()));
    var _ =
        admin.removeMembersFromConsumerGroup(
            service.name(), new RemoveMembersFromConsumerGroupOptions(List.of(member)));
  }

  public boolean isReady() {
    return streams.state() == KafkaStreams.State.RUNNING && !(node.isAlone() && owned.isEmpty());
  }

  /** The gauges have no tags, so a process may report only one service. */
  public void reportTo(MeterRegistry metrics) {
    Gauge.builder("hapax.partitions.owned", owned::size).register(metrics);
    Gauge.builder("hapax.partitions.standby", this::standbyCount).register(metrics);
    Gauge.builder("hapax.partitions", this::partitionCount).register(metrics);
    Gauge.builder("hapax.command.lag", this::greatestLag).register(metrics);
  }

  private int standbyCount() {
    return streams.metadataForLocalThreads().stream()
        .map(ThreadMetadata::standbyTasks)
        .mapToInt(Set::size)
        .sum();
  }

  /** A split adds partitions while the service runs. */
  private int partitionCount() {
    return !streams.state().isRunningOrRebalancing()
        ? service.partitions()
        : Math.max(
            service.partitions(),
            streams.metadataForAllStreamsClients().stream()
                .mapToInt(it -> it.topicPartitions().size())
                .sum());
  }

  /** Returns how many of the partition's commands Kafka holds that have not been answered. */
  public long lagOf(int partition) {
    return lag.greatestOf(Map.of(partition, partition(partition).answered()));
  }

  private double greatestLag() {
    Map<Integer, StateView> states = new HashMap<>();
    owned.forEach((number, partition) -> states.put(number, partition.answered()));
    try {
      return (double) lag.greatestOf(states);
    } catch (Refusal | InvalidStateStoreException unknown) {
      return Double.NaN;
    }
  }

  /** Answers a request to this service's RPC server. */
  public byte[] query(byte[] request) {
    if (Format.REPLY_POLL.isKindOf(Bytes.wrap(request))) {
      ReplyPoll poll = Format.REPLY_POLL.decode(request, ReplyPoll.parser());
      return Format.EARLY_REPLIES.encode(mailboxes.poll(poll.getSender()));
    }
    PartitionQuery query = Format.PARTITION_QUERY.decode(request, PartitionQuery.parser());
    try {
      return queries.answer(query.getPartition(), stateFor(query), query.getQuery());
    } catch (InvalidStateStoreException e) {
      throw new Refusal(Reason.NOT_OWNER, "the partition has moved", e);
    }
  }

  private StateView stateFor(PartitionQuery query) {
    OwnedPartition partition = partition(query.getPartition());
    boolean committed = queries.needsCommittedState(query.getQuery());
    if (!query.getFresh()) {
      return committed ? partition.committed() : partition.answered();
    }
    // A node that has lost the partition cannot pass the barrier, so it cannot answer from old
    // state.
    long end =
        node.isAlone()
            ? partition.lastAnswered()
            : Waiting.get(barrier.positionOf(query.getPartition()), READ_TIMEOUT, "Kafka");
    return committed ? partition.committedUpTo(end) : partition.answeredUpTo(end);
  }

  private OwnedPartition partition(int number) {
    OwnedPartition partition = owned.get(number);
    if (partition == null) {
      throw new Refusal(Reason.NOT_OWNER, "this node does not hold the partition");
    }
    return partition;
  }

  /**
   * The producer may block while it looks for the partition's leader, and a stream thread must not.
   */
  private void appendMarker(int partition, ByteString marker) {
    var record =
        new ProducerRecord<byte[], byte[]>(
            service.commands(), partition, marker.toByteArray(), null);
    var _ =
        Background.run(() -> {
          var _ = producer.send(record);
        });
  }

  @SuppressWarnings("removal") // The partitioner's only abstract method is the deprecated one.
  private Topology topology(StateMachine.Factory machines) {
    var shared =
        new MachineProcessor.Shared(machines, stores, owned, mailboxes, this::appendMarker);
    return new Topology()
        .addSource(
            "commands",
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer(),
            service.commands())
        .addProcessor("machine", () -> new MachineProcessor(shared), "commands")
        .addStateStore(
            Stores.keyValueStoreBuilder(stores, Serdes.ByteArray(), Serdes.ByteArray()), "machine")
        .<byte[], MachineProcessor.Reply>addSink(
            "replies",
            service.replies(),
            new ByteArraySerializer(),
            (_, reply) -> reply.bytes(),
            (_, _, reply, _) -> Optional.of(Set.of(reply.partition())),
            "machine");
  }

  private static StreamsConfig settings(Kafka kafka, Topics.Service service, Node node) {
    int threads =
        Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, service.partitions());
    Map<String, Object> settings = kafka.settings();
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, service.name());
    settings.put(StreamsConfig.STATE_DIR_CONFIG, node.stateFolder().toString());
    settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, threads);
    settings.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, (int) kafka.replicas());
    settings.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, node.standbys());
    // A node that has caught up gets its share after this long. Streams allows nothing shorter.
    settings.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000);
    settings.put(
        StreamsConfig.mainConsumerPrefix(ConsumerConfig.METADATA_MAX_AGE_CONFIG),
        Kafka.METADATA_AGE_MILLIS);
    settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    // This keeps uncommitted writes out of RocksDB, so reads skip them and a crash needs no full
    // restore.
    settings.put("enable.transactional.statestores", true);

    // Commands that were answered early wait this long. All others ask for a commit.
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
    settings.put(StreamsConfig.producerPrefix(ProducerConfig.LINGER_MS_CONFIG), 1000);
    settings.put(StreamsConfig.POLL_MS_CONFIG, 5);
    settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
    settings.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 256);
    settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, RocksDbTuning.class);
    settings.put(
        StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG, WallclockTimestampExtractor.class);
    settings.put(
        StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), node.name());
    settings.put(
        StreamsConfig.consumerPrefix(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG),
        Kafka.SESSION_TIMEOUT_MILLIS);
    settings.put(StreamsConfig.consumerPrefix(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG), 1000);
    settings.put(StreamsConfig.consumerPrefix(ConsumerConfig.FETCH_MAX_BYTES_CONFIG), 8 << 20);
    // Each batch is a sync of the changelog. Those of all partitions share the producer's 32 MiB.
    settings.put(
        StreamsConfig.producerPrefix(ProducerConfig.BATCH_SIZE_CONFIG),
        Math.clamp((4 << 20) / service.partitions(), 64 << 10, 512 << 10));
    return new StreamsConfig(settings);
  }

  @Override
  public void close() {
    trimmer.close();
    streams.close(
        CloseOptions.timeout(Duration.ofSeconds(20))
            .withGroupMembershipOperation(
                node.isAlone()
                    ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                    : CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    producer.close(Duration.ZERO);
    stores.close();
    admin.close(Duration.ZERO);
  }
}
