package dev.hapax.dedup.container;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Container;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.shard.ContainerWritten;
import dev.hapax.protocol.shard.SegmentBatch;
import dev.hapax.protocol.shard.ShardCommand;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Packs a shard's segments into containers, makes those durable, and only then tells the shard. */
public final class ContainerPacker {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerPacker.class);

  /** A record of the segments topic. */
  public record Sent(ByteString requestId, byte[] batch) {}

  /** The records that were written count as consumed only once the log has these. */
  public interface Publisher {
    void publish(String topic, int shard, ByteString key, byte[] value);
  }

  private final Topics.Service shards;
  private final BlobStore blobs;
  private final Publisher log;
  private final Timer writeTime;
  private final Counter writtenBytes;

  public ContainerPacker(
      Topics.Service shards, BlobStore blobs, Publisher log, MeterRegistry metrics) {
    this.shards = shards;
    this.blobs = blobs;
    this.log = log;
    writeTime = metrics.timer("hapax.container.writes");
    writtenBytes = metrics.counter("hapax.container.written.bytes");
  }

  public void write(int shard, List<Sent> records) {
    var container = new Container();
    for (Sent record : records) {
      try {
        container.add(
            record.requestId(), Format.SEGMENT_BATCH.decode(record.batch(), SegmentBatch.parser()));
      } catch (Refusal refusal) {
        refuse(shard, List.of(record.requestId()), refusal);
      }
      if (container.isFull()) {
        store(shard, container);
        container = new Container();
      }
    }
    if (!container.isEmpty()) {
      store(shard, container);
    }
  }

  private void store(int shard, Container container) {
    ContainerWritten written;
    try {
      written = writeTime.record(() -> container.writeTo(blobs, shard));
    } catch (Refusal refusal) {
      refuse(shard, container.requestIds(), refusal);
      return;
    }
    writtenBytes.increment((double) requireNonNull(written).getSize());
    ShardCommand command = ShardCommand.newBuilder().setContainerWritten(written).build();
    log.publish(shards.commands(), shard, Bytes.randomId(), Format.SHARD_COMMAND.encode(command));
  }

  /** Tells the waiting uploads, and goes on: they are the ones who can try again. */
  private void refuse(int shard, List<ByteString> requestIds, Refusal refusal) {
    LOG.error("Could not store segments of shard {}", shard, refusal);
    requestIds.forEach(id -> log.publish(shards.replies(), shard, id, refusal.encode()));
  }
}
