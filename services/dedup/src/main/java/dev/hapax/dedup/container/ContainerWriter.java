package dev.hapax.dedup.container;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.RequestIds;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.streams.PartitionedService;
import dev.hapax.protocol.Bytes;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves segments from Kafka into containers and then tells their shards, so that no stream thread
 * waits for the blob store. What arrives during one flush goes into the next, so containers grow
 * with load.
 */
public final class ContainerWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerWriter.class);
  private static final int MAX_FLUSH_BYTES = 32 << 20;

  /** Each offset commit is a sync. After a crash, later segments are harmlessly written again. */
  private static final Duration COMMIT_PERIOD = Duration.ofMillis(250);

  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final ContainerPacker packer;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final KafkaProducer<byte[], byte[]> producer;

  private final ExecutorService flushes = Executors.newVirtualThreadPerTaskExecutor();
  private final Thread thread;
  private final BooleanSupplier mayWrite;
  private final boolean isAlone;
  private volatile boolean assigned;
  private volatile boolean closing;
  private boolean hasUncommitted;
  private long committedAt = System.nanoTime();

  /** While {@code mayWrite} is false, the writer leaves its partitions to the other nodes. */
  public ContainerWriter(
      Kafka kafka,
      Topics.Service shards,
      PartitionedService.Node node,
      BlobStore blobs,
      BooleanSupplier mayWrite,
      MeterRegistry metrics) {
    this.mayWrite = mayWrite;
    isAlone = node.isAlone();
    packer = new ContainerPacker(shards, blobs, metrics);
    producer = kafka.producer();
    consumer =
        kafka.consumer(
            Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                Topics.CONTAINER_WRITERS,
                ConsumerConfig.GROUP_INSTANCE_ID_CONFIG,
                node.name(),
                ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
                1000,
                ConsumerConfig.METADATA_MAX_AGE_CONFIG,
                Kafka.METADATA_AGE_MILLIS,
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                Kafka.SESSION_TIMEOUT_MILLIS,
                ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                8 << 20));

    thread = Thread.ofPlatform().daemon().name("container-writer").start(this::run);
  }

  public boolean isReady() {
    return assigned && thread.isAlive();
  }

  private void run() {
    while (!closing) {
      try {
        if (mayWrite.getAsBoolean()) {
          write();
        } else {
          if (!consumer.subscription().isEmpty()) {
            consumer.unsubscribe();
          }
          Waiting.pause(COMMIT_PERIOD, "the blob store");
        }
      } catch (WakeupException stopping) {
        break;
      } catch (RuntimeException e) {
        // The uploads concerned time out. None was acknowledged, so nothing is lost.
        LOG.error("Could not hand over segments", e);
        Waiting.pause(Duration.ofSeconds(1), "Kafka");
      }
    }
    consumer.close(
        CloseOptions.timeout(Duration.ofSeconds(5))
            .withGroupMembershipOperation(
                isAlone
                    ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                    : CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
  }

  private void write() {
    if (consumer.subscription().isEmpty()) {
      consumer.subscribe(List.of(Topics.SEGMENTS), new Assignment());
    }
    flush(gather());
    commitIfDue();
  }

  private List<ConsumerRecord<byte[], byte[]>> gather() {
    List<ConsumerRecord<byte[], byte[]>> gathered = new ArrayList<>();
    ConsumerRecords<byte[], byte[]> polled =
        consumer.poll(hasUncommitted ? COMMIT_PERIOD : Duration.ofSeconds(1));
    long bytes = 0;
    while (!polled.isEmpty()) {
      for (ConsumerRecord<byte[], byte[]> record : polled) {
        gathered.add(record);
        bytes += record.serializedValueSize();
      }
      if (bytes >= MAX_FLUSH_BYTES) {
        break;
      }
      polled = consumer.poll(Duration.ZERO);
    }
    return gathered;
  }

  private void flush(List<ConsumerRecord<byte[], byte[]>> records) {
    if (records.isEmpty()) {
      return;
    }
    Map<Integer, List<ConsumerRecord<byte[], byte[]>>> byShard =
        records.stream().collect(Collectors.groupingBy(ConsumerRecord::partition));

    List<Future<?>> done = new ArrayList<>();
    byShard.forEach((shard, own) -> done.add(flushes.submit(() -> flush(shard, own))));
    done.forEach(shard -> Waiting.get(shard, TIMEOUT, "the blob store"));
    hasUncommitted = true;
  }

  private void flush(int shard, List<ConsumerRecord<byte[], byte[]>> records) {
    RequestIds.setFrom(records.stream().map(ConsumerRecord::headers));
    LOG.debug("Writing {} batches of shard {}", records.size(), shard);
    List<ContainerPacker.Notice> notices =
        packer.write(
            shard,
            records.stream()
                .filter(record -> record.key() != null && record.value() != null)
                .map(record -> new ContainerPacker.Sent(Bytes.wrap(record.key()), record.value()))
                .toList());
    notices.stream()
        .map(it ->
            producer.send(
                new ProducerRecord<>(
                    it.topic(), shard, it.key().toByteArray(), it.value(), RequestIds.headers())))
        .toList()
        .forEach(it -> Waiting.get(it, TIMEOUT, "Kafka"));
  }

  private void commitIfDue() {
    if (hasUncommitted && System.nanoTime() - committedAt >= COMMIT_PERIOD.toNanos()) {
      consumer.commitAsync();
      hasUncommitted = false;
      committedAt = System.nanoTime();
    }
  }

  @Override
  public void close() {
    closing = true;
    consumer.wakeup();
    Waiting.join(thread, Duration.ofSeconds(10));
    flushes.shutdown();
    producer.close(Duration.ofSeconds(2));
  }

  /**
   * The segments topic is not synced, so a power cut can leave it shorter than what we committed.
   */
  private final class Assignment implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      // The flag is set even on failure, since Kafka keeps the assignment and never calls again.
      try {
        rewindPastEnd(partitions);
      } finally {
        assigned = true;
      }
    }

    private void rewindPastEnd(Collection<TopicPartition> partitions) {
      Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(Set.copyOf(partitions));
      Map<TopicPartition, OffsetAndMetadata> corrected = new HashMap<>();
      consumer
          .endOffsets(partitions)
          .forEach((partition, end) -> {
            OffsetAndMetadata offset = committed.get(partition);
            if (offset != null && offset.offset() > end) {
              consumer.seek(partition, end);
              corrected.put(partition, new OffsetAndMetadata(end));
            }
          });
      consumer.commitSync(corrected);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      // What was gathered is still written. If the next owner writes it too, the first copy counts.
    }
  }
}
