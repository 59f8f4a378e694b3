package dev.hapax.messaging;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the records that a consumer group has committed, which keeps Kafka's disk use small. */
public final class LogTrimmer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogTrimmer.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final Admin admin;
  private final String group;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory());
  private final Map<TopicPartition, Long> trimmedTo = new HashMap<>();

  public LogTrimmer(Admin admin, String group, Duration period) {
    this.admin = admin;
    this.group = group;
    var _ = timer.scheduleWithFixedDelay(this::trim, 5, period.toSeconds(), TimeUnit.SECONDS);
  }

  private void trim() {
    try {
      Map<TopicPartition, RecordsToDelete> due = new HashMap<>();
      var offsets = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata();
      Waiting.get(offsets, TIMEOUT, "committed offsets")
          .forEach((partition, committed) -> {
            if (committed != null && committed.offset() != trimmedTo.getOrDefault(partition, 0L)) {
              due.put(partition, RecordsToDelete.beforeOffset(committed.offset()));
            }
          });
      if (!due.isEmpty()) {
        Waiting.get(admin.deleteRecords(due).all(), TIMEOUT, "Kafka to delete records");
        due.forEach((partition, records) -> trimmedTo.put(partition, records.beforeOffset()));
      }
    } catch (RuntimeException e) {
      if (!timer.isShutdown()) {
        LOG.warn("Could not trim what {} has consumed: {}", group, e.getMessage());
      }
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
