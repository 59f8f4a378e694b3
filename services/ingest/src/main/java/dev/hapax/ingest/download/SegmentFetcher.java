package dev.hapax.ingest.download;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.ShardQuery;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Asks the shards where segments lie, and reads their sealed bodies from the blob store. */
public final class SegmentFetcher {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private final ShardClient shards;
  private final BlobStore blobs;
  private final Timer readTime;
  private final Counter readBytes;

  /** Enough for the largest step. It is never held while a client is waited for. */
  private final Semaphore memory =
      new Semaphore(Limits.MAX_STEP_SEGMENTS * Limits.MAX_BODY_BYTES, true);

  public SegmentFetcher(Cluster cluster, ShardClient shards, MeterRegistry metrics) {
    this.shards = shards;
    blobs = cluster.blobs();
    readTime = metrics.timer("hapax.container.reads");
    readBytes = metrics.counter("hapax.container.read.bytes");
  }

  /** Lends the bodies, in the order of the references, to a function that must not keep them. */
  <T> T withBodies(List<SegmentRef> segments, Function<List<ByteString>, T> use) {
    try {
      return withBodies(segments, false, use);
    } catch (Refusal refusal) {
      if (refusal.reason() != Reason.NOT_FOUND) {
        throw refusal;
      }
    }
    // The segment is newer than what its shard had committed, or its container has gone since.
    try {
      return withBodies(segments, true, use);
    } catch (Refusal refusal) {
      throw refusal.reason() == Reason.NOT_FOUND ? Refusal.damaged(refusal.getMessage()) : refusal;
    }
  }

  private <T> T withBodies(
      List<SegmentRef> segments, boolean fresh, Function<List<ByteString>, T> use) {
    Map<ByteString, Location> locations = locate(segments, fresh);
    int bytes = locations.values().stream().mapToInt(Location::getLength).sum();
    Waiting.acquire(memory, bytes, TIMEOUT, "memory for reads");
    try {
      return use.apply(
          segments.stream().map(it -> read(requireNonNull(locations.get(it.getId())))).toList());
    } finally {
      memory.release(bytes);
    }
  }

  private Map<ByteString, Location> locate(List<SegmentRef> segments, boolean fresh) {
    Map<Integer, List<ByteString>> byShard =
        segments.stream()
            .collect(
                Collectors.groupingBy(
                    segment -> Limits.shardOf(segment.getSlot(), shards.count()),
                    Collectors.mapping(SegmentRef::getId, Collectors.toList())));
    Map<ByteString, Location> locations = new HashMap<>();
    byShard.forEach((shard, ids) -> {
      ShardQuery.Builder query =
          ShardQuery.newBuilder().setLocate(ShardQuery.Locate.newBuilder().addAllSegmentIds(ids));
      List<Location> found = shards.query(shard, fresh, query).getLocationsList();
      if (found.size() != ids.size() || !found.stream().allMatch(SegmentFetcher::isPlausible)) {
        throw Refusal.damaged("shard " + shard + " gave an impossible location");
      }
      for (int i = 0; i < ids.size(); i++) {
        locations.put(ids.get(i), found.get(i));
      }
    });
    return locations;
  }

  private static boolean isPlausible(Location location) {
    return location.getContainerId().size() == Limits.ID_BYTES
        && location.getOffset() >= 0
        && location.getLength() > 0
        && location.getLength() <= Limits.MAX_BODY_BYTES;
  }

  private ByteString read(Location location) {
    Timer.Sample sample = Timer.start();
    ByteString body =
        blobs.read(
            BlobNames.container(location.getContainerId()),
            location.getOffset(),
            location.getLength());
    sample.stop(readTime);
    readBytes.increment(body.size());
    return body;
  }
}
