package dev.hapax.ingest.download;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.repair.Mender;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Locations;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the shards where segments lie, and reads their sealed bodies from the blob store. */
public final class SegmentFetcher {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentFetcher.class);
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private final ShardClient shards;
  private final Mender mender;
  private final BlobStore blobs;
  private final Timer readTime;
  private final Counter readBytes;

  /** Enough for the largest step. It is never held while a client is waited for. */
  private final Semaphore memory =
      new Semaphore(Limits.MAX_STEP_SEGMENTS * Limits.MAX_BODY_BYTES, true);

  public SegmentFetcher(Cluster cluster, ShardClient shards, Mender mender, MeterRegistry metrics) {
    this.mender = mender;
    this.shards = shards;
    blobs = cluster.blobs();
    readTime = metrics.timer("hapax.container.reads");
    readBytes = metrics.counter("hapax.container.read.bytes");
  }

  /** Lends the bodies, in the order of the references, to a function that must not keep them. */
  <T> T withBodies(List<SegmentRef> segments, Function<List<ByteString>, T> use) {
    Refusal failure;
    try {
      return withBodies(segments, false, use);
    } catch (Refusal refusal) {
      failure = requireDamage(refusal);
    }
    // The segment may be newer than what its shard had committed, or have moved since. If not, its
    // shard must hear of the damage, and may have the chunks from a later upload.
    for (int attempt = 0; attempt < 3; attempt++) {
      try {
        if (attempt == 1) {
          mend(segments);
        }
        return withBodies(segments, true, use);
      } catch (Refusal refusal) {
        failure = requireDamage(refusal);
      }
    }
    throw failure.reason() == Reason.NOT_FOUND ? Refusal.damaged(failure.getMessage()) : failure;
  }

  private void mend(List<SegmentRef> segments) {
    try {
      mender.mend(segments);
    } catch (Refusal refusal) {
      // The reader needs to hear of the damage, not of this.

      LOG.warn("Damage could not be examined: {}", refusal.getMessage());
    }
  }

  private static Refusal requireDamage(Refusal refusal) {
    if (!refusal.isDamage()) {
      throw refusal;
    }
    return refusal;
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
    Map<ByteString, Location> locations = new HashMap<>();
    shards
        .idsByShard(segments)
        .forEach((shard, ids) -> {
          ShardQuery.Builder query =
              ShardQuery.newBuilder()
                  .setLocate(ShardQuery.Locate.newBuilder().addAllSegmentIds(ids));
          List<Location> found = shards.query(shard, fresh, query).getLocationsList();
          if (found.size() != ids.size() || !found.stream().allMatch(Locations::isPlausible)) {
            throw Refusal.damaged("shard " + shard + " gave an impossible location");
          }
          for (int i = 0; i < ids.size(); i++) {
            locations.put(ids.get(i), found.get(i));
          }
        });
    return locations;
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
