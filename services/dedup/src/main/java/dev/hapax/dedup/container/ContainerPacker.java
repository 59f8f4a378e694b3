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
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Packs a shard's segments into containers, makes those durable, and says what to tell the shard.
 */
public final class ContainerPacker {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerPacker.class);

  /** A record of the segments topic. */
  public record Sent(ByteString requestId, byte[] batch) {}

  /** A record for the shard's partition. Kafka must have it before the batch counts as consumed. */
  public record Notice(String topic, ByteString key, byte[] value) {}

  private final Topics.Service shards;
  private final BlobStore blobs;
  private final Timer writeTime;
  private final Counter writtenBytes;

  public ContainerPacker(Topics.Service shards, BlobStore blobs, MeterRegistry metrics) {
    this.shards = shards;
    this.blobs = blobs;
    writeTime = metrics.timer("hapax.container.writes");
    writtenBytes = metrics.counter("hapax.container.written.bytes");
  }

  public List<Notice> write(int shard, List<Sent> records) {
    List<Notice> notices = new ArrayList<>();
    var container = new Container();
    for (Sent record : records) {
      try {
        container.add(
            record.requestId(), Format.SEGMENT_BATCH.decode(record.batch(), SegmentBatch.parser()));
      } catch (Refusal refusal) {
        notices.addAll(refuse(shard, List.of(record.requestId()), refusal));
      }
      if (container.isFull()) {
        notices.addAll(store(shard, container));
        container = new Container();
      }
    }
    if (!container.isEmpty()) {
      notices.addAll(store(shard, container));
    }
    return notices;
  }

  private List<Notice> store(int shard, Container container) {
    ContainerWritten written;
    try {
      written = writeTime.record(() -> container.writeTo(blobs, shard));
    } catch (Refusal refusal) {
      return refuse(shard, container.requestIds(), refusal);
    }
    writtenBytes.increment((double) requireNonNull(written).getSize());
    ShardCommand command = ShardCommand.newBuilder().setContainerWritten(written).build();
    return List.of(
        new Notice(shards.commands(), Bytes.randomId(), Format.SHARD_COMMAND.encode(command)));
  }

  /** Fails the waiting uploads instead of the writer, since only they can try again. */
  private List<Notice> refuse(int shard, List<ByteString> requestIds, Refusal refusal) {
    LOG.error("Could not store segments of shard {}", shard, refusal);
    return requestIds.stream()
        .map(id -> new Notice(shards.replies(), id, refusal.encode()))
        .toList();
  }
}
