package dev.hapax.ingest.operations.download;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.ShardLayout;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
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
import java.util.stream.Collectors;

/**
 * The encrypted segments of one step of a read, kept for the next step. A shard's segment spans
 * more of the object than a step does, so most would otherwise be fetched twice.
 */
final class StepBodies {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  /** After a split, each shard has its own part of a segment under the same id. */
  private record Key(int shard, ByteString id) {}

  private final ShardLayout layout;
  private final List<SegmentRef> segments;
  private final Set<Key> keys;
  private final Semaphore memory;

  /** This is empty if the fetch has failed, or had no memory. */
  private final CompletableFuture<Map<Key, ByteString>> bodies = new CompletableFuture<>();

  private int heldBytes;
  private boolean isReleased;

  StepBodies(ShardLayout layout, List<SegmentRef> segments, Semaphore memory) {
    this.layout = layout;
    this.segments = segments;
    this.memory = memory;
    keys = segments.stream().map(this::keyOf).collect(Collectors.toSet());
  }

  /**
   * Returns the bodies in the order of the segments. It tries once and waits for no memory, so if
   * it returns nothing the caller fetches them the careful way.
   */
  Optional<List<ByteString>> fetch(SegmentFetcher fetcher, Optional<StepBodies> previous) {
    try {
      Set<Key> shared = previous.map(it -> it.keys).orElse(Set.of());
      List<SegmentRef> own = segments.stream().filter(it -> !shared.contains(keyOf(it))).toList();
      Map<Key, ByteString> found = new HashMap<>();
      if (!fetchInto(found, fetcher, own)) {
        return Optional.empty();
      }
      if (own.size() < segments.size()) {
        takeOver(found, Waiting.get(previous.orElseThrow().bodies, TIMEOUT, "an earlier step"));
      }
      List<SegmentRef> left =
          segments.stream().filter(it -> !found.containsKey(keyOf(it))).toList();
      if (!fetchInto(found, fetcher, left)) {
        return Optional.empty();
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

  synchronized void release() {
    isReleased = true;
    memory.release(heldBytes);
    heldBytes = 0;
  }

  private boolean fetchInto(
      Map<Key, ByteString> found, SegmentFetcher fetcher, List<SegmentRef> wanted) {
    List<Location> locations = fetcher.locate(layout, wanted, /* fresh= */ false);
    if (!hold(BodyReader.bytesAt(locations))) {
      return false;
    }
    Iterator<ByteString> read = fetcher.read(locations).iterator();
    wanted.forEach(it -> found.put(keyOf(it), read.next()));
    return true;
  }

  /** Each body is copied, since it is a slice of a range that the earlier step accounts for. */
  private void takeOver(Map<Key, ByteString> found, Map<Key, ByteString> earlier) {
    earlier.forEach((key, body) -> {
      if (keys.contains(key) && hold(body.size())) {
        found.put(key, Bytes.detach(body));
      }
    });
  }

  private synchronized boolean hold(int bytes) {
    boolean isHeld = !isReleased && memory.tryAcquire(bytes);
    heldBytes += isHeld ? bytes : 0;
    return isHeld;
  }

  private Key keyOf(SegmentRef segment) {
    return new Key(Limits.shardOf(segment.getSlot(), layout.count()), segment.getId());
  }
}
