package dev.hapax.ingest.operations.download;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardClient;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.cluster.damage.DamageReports;
import dev.hapax.cluster.damage.Repairer;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Locations;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Location;
import dev.hapax.protocol.shard.SegmentRecord;
import dev.hapax.protocol.shard.ShardQuery;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes step 4 of a read: asks the shards where segments lie, and reads their encrypted bodies from
 * the blob store.
 */
public final class SegmentFetcher {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentFetcher.class);
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  /** The attempts at a fetch, in order. Each follows only if the one before has met damage. */
  private enum Attempt {
    /** The shards answer without waiting for their commands in flight. */
    STALE_LOCATIONS,
    /** A segment may be newer than that answer, or may have moved since. */
    FRESH_LOCATIONS,
    /** The shards first examine the segments, and rebuild them if an upload has left donors. */
    AFTER_REPAIR,
    LAST
  }

  private final ShardClient shards;
  private final Repairer repairer;
  private final DamageReports reports;
  private final BodyReader bodies;

  /** This memory fits the largest step. No thread holds it while waiting for a client. */
  private final Semaphore memory =
      new Semaphore(Limits.MAX_STEP_SEGMENTS * Limits.MAX_BODY_BYTES, true);

  /** Reads of a damaged object must not crowd out everything else. */
  private final Semaphore repairs = new Semaphore(2, true);

  public SegmentFetcher(Cluster cluster) {
    reports = new DamageReports(cluster);
    repairer = new Repairer(cluster.shards());
    shards = cluster.shards();
    bodies = new BodyReader(cluster.blobs(), cluster.metrics());
  }

  public ShardLayout layout() {
    return shards.layout();
  }

  /**
   * Lends the bodies, in the order of the references, to a function that must not keep them.
   * Refuses as OUTDATED if a read fails and the shard layout has changed since the plan.
   */
  public <T> T withBodies(
      NamedRecipe read,
      ShardLayout layout,
      List<SegmentRef> segments,
      Function<List<ByteString>, T> use) {
    return withBodies(Optional.of(read), layout, segments, use);
  }

  /** Does the same without naming an object in the reports of damage. */
  public <T> T withBodies(
      ShardLayout layout, List<SegmentRef> segments, Function<List<ByteString>, T> use) {
    return withBodies(Optional.empty(), layout, segments, use);
  }

  private <T> T withBodies(
      Optional<NamedRecipe> read,
      ShardLayout layout,
      List<SegmentRef> segments,
      Function<List<ByteString>, T> use) {
    List<SegmentRecord> damaged = List.of();
    for (Attempt attempt : Attempt.values()) {
      try {
        if (attempt == Attempt.AFTER_REPAIR) {
          damaged = repair(segments);
        }
        return withBodiesAt(locate(layout, segments, attempt != Attempt.STALE_LOCATIONS), use);
      } catch (Refusal refusal) {
        refusal.rethrowUnlessDamage();
        if (attempt != Attempt.STALE_LOCATIONS && !shards.refreshLayout().equals(layout)) {
          throw Refusal.outdated("the shards have been split meanwhile");
        }
        if (attempt == Attempt.LAST) {
          throw report(read, damaged, refusal);
        }
      }
    }
    throw new AssertionError("the last attempt returns or throws");
  }

  boolean isSlow() {
    return bodies.isSlow();
  }

  List<ByteString> read(List<Location> locations) {
    return bodies.read(locations);
  }

  List<Location> locate(ShardLayout layout, List<SegmentRef> segments, boolean fresh) {
    Map<SegmentRef, Location> found =
        ask(layout.count(), segments, fresh, layout.formerCount().isPresent());
    layout
        .formerCount()
        .ifPresent(count ->
            found.putAll(
                ask(
                    count,
                    segments.stream().filter(it -> !found.containsKey(it)).toList(),
                    fresh,
                    /* mayBeMissing= */ false)));
    return segments.stream().map(it -> requireNonNull(found.get(it))).toList();
  }

  private Map<SegmentRef, Location> ask(
      int count, List<SegmentRef> segments, boolean fresh, boolean mayBeMissing) {
    Map<Integer, List<SegmentRef>> byShard =
        segments.stream()
            .collect(
                Collectors.groupingBy(
                    it -> Limits.shardOf(it.getSlot(), count), TreeMap::new, Collectors.toList()));
    Map<SegmentRef, Location> locations = new HashMap<>();
    Background.map(
            List.copyOf(byShard.entrySet()),
            it -> askShard(it.getKey(), it.getValue(), fresh, mayBeMissing),
            TIMEOUT,
            "a shard")
        .forEach(locations::putAll);
    return locations;
  }

  private Map<SegmentRef, Location> askShard(
      int shard, List<SegmentRef> own, boolean fresh, boolean mayBeMissing) {
    ShardQuery.Locate.Builder locate = ShardQuery.Locate.newBuilder().setMayBeMissing(mayBeMissing);
    own.forEach(it -> locate.addSegmentIds(it.getId()));
    List<Location> found =
        shards.query(shard, fresh, ShardQuery.newBuilder().setLocate(locate)).getLocationsList();
    Map<SegmentRef, Location> locations = new HashMap<>();
    for (int i = 0; i < own.size(); i++) {
      if (found.size() == own.size() && Locations.isPlausible(found.get(i))) {
        locations.put(own.get(i), found.get(i));
      } else if (!mayBeMissing) {
        throw Refusal.damaged("shard " + shard + " gave an impossible location");
      }
    }
    return locations;
  }

  private <T> T withBodiesAt(List<Location> locations, Function<List<ByteString>, T> use) {
    int bytes = BodyReader.bytesAt(locations);
    Waiting.acquire(memory, bytes, TIMEOUT, "memory for reads");
    try {
      return use.apply(read(locations));
    } finally {
      memory.release(bytes);
    }
  }

  private List<SegmentRecord> repair(List<SegmentRef> segments) {
    try {
      Waiting.acquire(repairs, 1, TIMEOUT, "other repairs");
      try {
        return repairer.repair(segments);
      } finally {
        repairs.release();
      }
    } catch (Refusal refusal) {
      // The reader must get the original damage, not this failure.

      LOG.warn("Damage could not be examined: {}", refusal.getMessage());
      return List.of();
    }
  }

  private Refusal report(Optional<NamedRecipe> read, List<SegmentRecord> damaged, Refusal refusal) {
    boolean isMissing = refusal.reason() == Reason.NOT_FOUND;
    if (!damaged.isEmpty()) {
      read.ifPresent(it -> reports.segmentsAreDamaged(it, damaged));
    } else if (isMissing) {
      read.ifPresent(reports::segmentIsMissing);
    }
    return isMissing ? Refusal.damaged(refusal.getMessage()) : refusal;
  }
}
