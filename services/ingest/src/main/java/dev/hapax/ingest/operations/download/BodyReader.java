package dev.hapax.ingest.operations.download;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.shard.Location;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** Reads segments' bodies from the blob store side by side, with one request for neighbours. */
final class BodyReader {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  /** A longer range would keep one connection busy while the others rest. */
  private static final int MAX_RANGE_BYTES = 2 << 20;

  private static final Duration SLOW = Duration.ofMillis(3);

  private final BlobStore blobs;
  private final Timer readTime;
  private final Counter readBytes;
  private final AtomicLong usualNanos = new AtomicLong();
  private final Semaphore requests = new Semaphore(256, true);

  BodyReader(BlobStore blobs, MeterRegistry metrics) {
    this.blobs = blobs;
    readTime = metrics.timer("hapax.container.reads");
    readBytes = metrics.counter("hapax.container.read.bytes");
  }

  /** After a split, several shards have a segment at one location until they compact it. */
  static int bytesAt(List<Location> locations) {
    return locations.stream().distinct().mapToInt(Location::getLength).sum();
  }

  /** Returns whether the blob store has lately taken as long as a disk or a network does. */
  boolean isSlow() {
    return usualNanos.get() > SLOW.toNanos();
  }

  /** Returns the bodies in the order of their locations. */
  List<ByteString> read(List<Location> locations) {
    Map<Location, ByteString> bodies = new HashMap<>();
    Background.map(adjacentRuns(locations), this::readRun, TIMEOUT, "the blob store")
        .forEach(bodies::putAll);
    return locations.stream().map(it -> requireNonNull(bodies.get(it))).toList();
  }

  static List<List<Location>> adjacentRuns(List<Location> locations) {
    List<List<Location>> runs = new ArrayList<>();
    locations.stream()
        .distinct()
        .sorted(
            Comparator.comparing(Location::getContainerId, Bytes::compare)
                .thenComparingInt(Location::getOffset))
        .forEach(next -> {
          if (runs.isEmpty() || !continues(runs.getLast(), next)) {
            runs.add(new ArrayList<>());
          }
          runs.getLast().add(next);
        });
    return runs;
  }

  private static boolean continues(List<Location> run, Location next) {
    return run.getLast().getContainerId().equals(next.getContainerId())
        && endOf(run.getLast()) == next.getOffset()
        && endOf(next) - run.getFirst().getOffset() <= MAX_RANGE_BYTES;
  }

  private static long endOf(Location location) {
    return (long) location.getOffset() + location.getLength();
  }

  private Map<Location, ByteString> readRun(List<Location> run) {
    int start = run.getFirst().getOffset();
    ByteString range =
        read(run.getFirst().getContainerId(), start, (int) (endOf(run.getLast()) - start));
    Map<Location, ByteString> bodies = new HashMap<>();
    run.forEach(
        it -> bodies.put(it, range.substring(it.getOffset() - start).substring(0, it.getLength())));
    return bodies;
  }

  private ByteString read(ByteString containerId, int offset, int length) {
    Waiting.acquire(requests, 1, TIMEOUT, "other reads of the blob store");
    try {
      Timer.Sample sample = Timer.start();
      ByteString range = blobs.read(BlobNames.container(containerId), offset, length);
      long nanos = sample.stop(readTime);
      usualNanos.updateAndGet(usual -> usual + (nanos - usual) / 16);
      readBytes.increment(range.size());
      return range;
    } finally {
      requests.release();
    }
  }
}
