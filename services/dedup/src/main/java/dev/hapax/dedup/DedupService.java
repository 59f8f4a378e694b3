package dev.hapax.dedup;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.dedup.container.ContainerWriter;
import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.dedup.shard.ShardMetrics;
import dev.hapax.dedup.task.ShardTasks;
import dev.hapax.messaging.Commands;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.LogTrimmer;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.streams.PartitionedService;
import dev.hapax.protocol.shard.ShardActivity;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;

/** A node of the dedup pool: its shards, and the writer of their containers. */
public final class DedupService implements AutoCloseable {
  private final PartitionedService shards;
  private final ContainerWriter writer;
  private final Admin admin;
  private final LogTrimmer trimmer;

  public DedupService(
      Kafka kafka,
      Topics topics,
      PartitionedService.Node node,
      ShardMachine.Shared shared,
      BlobStore blobs,
      BooleanSupplier blobsAreUp,
      DiskSpace room,
      Commands commands) {
    shards =
        new PartitionedService(
            kafka,
            topics.dedup(),
            node,
            (shard, state) -> new ShardMachine(shared, shard, state),
            new ShardRequests(
                new ShardTasks(
                    shared.keys(), blobs, room, Time.SYSTEM, commands, topics.dedup().commands()),
                shard -> activityOf(shard, shared.metrics())));
    writer =
        new ContainerWriter(
            kafka, topics.dedup(), node, blobs, blobsAreUp, shared.metrics().registry());
    admin = kafka.admin();
    trimmer = new LogTrimmer(admin, Topics.CONTAINER_WRITERS, node.trimPeriod());
  }

  public boolean isReady() {
    return shards.isReady() && writer.isReady();
  }

  void reportTo(MeterRegistry metrics) {
    shards.reportTo(metrics);
  }

  /** The handler for this service's RPC server. */
  public byte[] query(byte[] request) {
    return shards.query(request);
  }

  private ShardActivity activityOf(int shard, ShardMetrics metrics) {
    return metrics.offersOn(shard).toBuilder().setLag(shards.lagOf(shard)).build();
  }

  @Override
  public void close() {
    trimmer.close();
    admin.close(Duration.ZERO);
    writer.close();
    shards.close();
  }
}
