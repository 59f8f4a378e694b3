package dev.hapax.ingest.operations.download;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.recipe.SegmentRef;
import dev.hapax.protocol.shard.Location;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/**
 * The encrypted segments of one step of a read, kept for the next step. A shard's segment spans
 * more of the object than a step does, so most would otherwise be fetched twice.
 */
final class StepBodies {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  /** After a split, each shard has its own part of a segment under the same id. */
  private record Key(int shard, ByteString id) {}

  private final SegmentFetcher fetcher;
  private final ShardLayout layout;
  private final List<SegmentRef> segments;
  private final Semaphore memory;
  private final AtomicInteger heldBytes = new AtomicInteger();

  /** This is empty if a location or the memory was lacking. */
  private Map<Key, Location> locations = Map.of();

  /** This is empty if the fetch has failed. */
  private final CompletableFuture<Map<Key, ByteString>> bodies = new CompletableFuture<>();

  StepBodies(
      SegmentFetcher fetcher, ShardLayout layout, List<SegmentRef> segments, Semaphore memory) {
    this.fetcher = fetcher;
    this.layout = layout;
    this.segments = segments;
    this.memory = memory;
  }

  /**
   * Locates the bodies and takes their memory, if it is free. This comes before the next step is
   * planned, which would otherwise take what this one needs.
   */
  void reserve(Optional<StepBodies> previous) {
    Map<Key, Location> found = new HashMap<>(locationsOf(previous));
    found.keySet().retainAll(segments.stream().map(this::keyOf).collect(Collectors.toSet()));
    int sharedBytes = found.values().stream().mapToInt(Location::getLength).sum();
    List<SegmentRef> own = segments.stream().filter(it -> !found.containsKey(keyOf(it))).toList();
    List<Location> located;
    try {
      located = fetcher.locate(layout, own, /* fresh= */ false);
    } catch (Refusal refusal) {
      refusal.rethrowUnlessDamage();
      return;
    }
    int bytes = sharedBytes + BodyReader.bytesAt(located);
    if (memory.tryAcquire(bytes)) {
      heldBytes.set(bytes);
      Iterator<Location> next = located.iterator();
      own.forEach(it -> found.put(keyOf(it), next.next()));
      locations = found;
    }
  }

  /**
   * Returns the bodies in the order of the segments. It tries once, so if it returns nothing the
   * caller fetches them the careful way.
   */
  Optional<List<ByteString>> fetch(Optional<StepBodies> previous) {
    try {
      if (locations.isEmpty() && !segments.isEmpty()) {
        return Optional.empty();
      }
      Map<Key, ByteString> found = new HashMap<>();
      readInto(found, locationsOf(previous).keySet());
      if (found.size() < locations.size()) {
        takeOver(found, Waiting.get(previous.orElseThrow().bodies, TIMEOUT, "an earlier step"));
        readInto(found, found.keySet());
      }
      bodies.complete(found);
      return Optional.of(
          segments.stream().map(it -> requireNonNull(found.get(keyOf(it)))).toList());
    } finally {
      if (bodies.complete(Map.of())) {
        release();
      }
    }
  }

  void release() {
    memory.release(heldBytes.getAndSet(0));
  }

  private static Map<Key, Location> locationsOf(Optional<StepBodies> step) {
    return step.map(it -> it.locations).orElse(Map.of());
  }

  private void readInto(Map<Key, ByteString> found, Set<Key> except) {
    List<Map.Entry<Key, Location>> wanted =
        locations.entrySet().stream().filter(it -> !except.contains(it.getKey())).toList();
    Iterator<ByteString> read =
        fetcher.read(wanted.stream().map(Map.Entry::getValue).toList()).iterator();
    wanted.forEach(it -> found.put(it.getKey(), read.next()));
  }

  /** Each body is copied, since it is a slice of a range that the earlier step accounts for. */
  private void takeOver(Map<Key, ByteString> found, Map<Key, ByteString> earlier) {
    earlier.forEach((key, body) -> {
      if (locations.containsKey(key)) {
        found.put(key, Bytes.detach(body));
      }
    });
  }

  private Key keyOf(SegmentRef segment) {
    return new Key(Limits.shardOf(segment.getSlot(), layout.count()), segment.getId());
  }
}
