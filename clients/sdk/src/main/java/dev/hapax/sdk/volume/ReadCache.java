package dev.hapax.sdk.volume;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.volume.Run;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Caches and fetches committed blocks. The caller of every method must hold the disk's lock. */
final class ReadCache {
  /** This limit spreads a long read over the readers. */
  static final int FETCH_BLOCKS = 512;

  private static final int READERS = 2;

  /** A request for consecutive blocks. */
  static final class Fetch {
    final long first;
    final byte[][] blocks;
    final CompletableFuture<Boolean> done = new CompletableFuture<>();

    /** The blocks that were committed again meanwhile, so that the answer may be out of date. */
    private final BitSet stale = new BitSet();

    private Fetch(long first, int count) {
      this.first = first;
      blocks = new byte[count][];
    }

    long end() {
      return first + blocks.length;
    }

    /** Returns a block of a finished fetch, or null if it must be fetched again. */
    byte @Nullable [] get(long block) {
      return stale.get((int) (block - first)) ? null : blocks[(int) (block - first)];
    }
  }

  private final BlockStore store;
  private final ReentrantLock lock;
  private final Condition asked;
  private final long capacity;
  private final Duration timeout;
  private final LinkedHashMap<Long, byte[]> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
  private final TreeMap<Long, Fetch> fetching = new TreeMap<>();
  private final Deque<Fetch> waiting = new ArrayDeque<>();
  private volatile Optional<Refusal> lastFailure = Optional.empty();
  private boolean stopped;

  ReadCache(BlockStore store, ReentrantLock lock, long bytes, Duration timeout) {
    this.store = store;
    this.lock = lock;
    this.timeout = timeout;
    asked = lock.newCondition();
    capacity = bytes / VolumeLimits.BLOCK_BYTES;
  }

  void start() {
    for (int i = 0; i < READERS; i++) {
      Thread.ofPlatform().daemon().name("volume-reader").start(this::serve);
    }
  }

  void stop() {
    stopped = true;
    asked.signalAll();
  }

  Optional<Refusal> lastFailure() {
    return lastFailure;
  }

  byte @Nullable [] get(long block) {
    return byLastUse.get(block);
  }

  /** Returns the fetch that has this block. A new fetch takes the needed blocks up to the end. */
  Fetch fetch(long block, long end, LongPredicate isNeeded) {
    Map.Entry<Long, Fetch> before = fetching.floorEntry(block);
    if (before != null && block < before.getValue().end()) {
      return before.getValue();
    }
    long limit =
        Math.min(
            Math.min(end, block + FETCH_BLOCKS),
            Objects.requireNonNullElse(fetching.higherKey(block), end));
    long past = block + 1;
    while (past < limit && isNeeded.test(past)) {
      past++;
    }
    var fetch = new Fetch(block, (int) (past - block));
    fetching.put(block, fetch);
    waiting.add(fetch);
    asked.signal();
    return fetch;
  }

  void applyCommit(Batch committed) {
    committed
        .zeros()
        .forEach((first, end) -> {
          if (end - first < byLastUse.size()) {
            LongStream.range(first, end).forEach(byLastUse::remove);
          } else {
            byLastUse.keySet().removeIf(block -> block >= first && block < end);
          }
        });
    committed.byBlock().forEach(this::keep);
    for (Fetch fetch : fetching.values()) {
      for (int i = 0; i < fetch.blocks.length; i++) {
        if (committed.get(fetch.first + i) != null) {
          fetch.stale.set(i);
        }
      }
    }
  }

  private void keep(long block, byte[] bytes) {
    byLastUse.put(block, bytes);
    if (byLastUse.size() > capacity) {
      byLastUse.pollFirstEntry();
    }
  }

  /** Serves the waiting fetches, and joins those that have queued up into one request. */
  private void serve() {
    lock.lock();
    try {
      while (!stopped) {
        List<Fetch> together = new ArrayList<>();
        for (int blocks = 0;
            !waiting.isEmpty() && blocks + waiting.element().blocks.length <= FETCH_BLOCKS; ) {
          blocks += waiting.element().blocks.length;
          together.add(waiting.remove());
        }
        if (together.isEmpty()) {
          asked.awaitUninterruptibly();
        } else {
          serve(together);
        }
      }
    } finally {
      lock.unlock();
    }
  }

  private void serve(List<Fetch> together) {
    Optional<RuntimeException> failure = load(together);
    if (together.size() > 1
        && failure.filter(it -> it instanceof Refusal refusal && refusal.isDamage()).isPresent()) {
      // One bad block must not fail the other reads of the same request.
      together.forEach(fetch -> serve(List.of(fetch)));
      return;
    }
    for (Fetch fetch : together) {
      fetching.remove(fetch.first);
      for (long block = fetch.first; failure.isEmpty() && block < fetch.end(); block++) {
        byte[] bytes = fetch.get(block);
        if (bytes != null) {
          keep(block, bytes);
        }
      }
      failure.ifPresentOrElse(fetch.done::completeExceptionally, () -> fetch.done.complete(true));
    }
  }

  private Optional<RuntimeException> load(List<Fetch> together) {
    lock.unlock();
    try {
      var deadline = new Deadline(timeout);
      Deque<Run> left =
          together.stream()
              .map(it -> Run.newBuilder().setFirst(it.first).setCount(it.blocks.length).build())
              .collect(Collectors.toCollection(ArrayDeque::new));
      while (!left.isEmpty()) {
        ByteString data =
            deadline.retrying(
                () -> store.read(List.copyOf(left)), failure -> lastFailure = Optional.of(failure));
        lastFailure = Optional.empty();
        for (int at = 0; at < data.size(); ) {
          Fetch fetch = together.get(together.size() - left.size());
          Run run = left.remove();
          int count = (int) Math.min(run.getCount(), (data.size() - at) / VolumeLimits.BLOCK_BYTES);
          for (int i = 0; i < count; i++, at += VolumeLimits.BLOCK_BYTES) {
            fetch.blocks[(int) (run.getFirst() - fetch.first) + i] =
                data.substring(at, at + VolumeLimits.BLOCK_BYTES).toByteArray();
          }
          if (count < run.getCount()) {
            left.addFirst(
                run.toBuilder()
                    .setFirst(run.getFirst() + count)
                    .setCount(run.getCount() - count)
                    .build());
          }
        }
      }
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(e);
    } finally {
      lock.lock();
    }
  }
}
