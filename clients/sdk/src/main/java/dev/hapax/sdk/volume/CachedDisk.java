package dev.hapax.sdk.volume;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.volume.Run;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.Retries;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A byte-addressed disk. A read tries the pending writes, then the cache, then the server. */
public final class CachedDisk implements Disk {
  private static final int BLOCK = VolumeLimits.BLOCK_BYTES;
  private static final long MIN_CACHE_BYTES = 8 << 20;

  private final BlockStore store;
  private final Duration timeout;
  private final ReentrantLock lock = new ReentrantLock();
  private final ReadCache cache;
  private final WriteBack writes;
  private final SequentialPrefetcher ahead;

  public CachedDisk(BlockStore store, long cacheBytes, Duration timeout, Consumer<String> notices) {
    requireEnoughCache(cacheBytes);
    this.store = store;
    this.timeout = timeout;
    cache = new ReadCache(store, lock, cacheBytes, timeout);
    writes = new WriteBack(store, lock, cache::applyCommit, notices);
    ahead = new SequentialPrefetcher(Math.min(cacheBytes / 4 / BLOCK, 4L * ReadCache.FETCH_BLOCKS));
    cache.start();
    writes.start();
  }

  public static void requireEnoughCache(long cacheBytes) {
    Refusal.require(cacheBytes >= MIN_CACHE_BYTES, "the cache has at least 8 MiB");
  }

  @Override
  public long size() {
    return store.size();
  }

  @Override
  public boolean isReadOnly() {
    return store.isReadOnly();
  }

  @Override
  public void read(long position, ByteBuffer into) {
    long end = position + into.remaining();
    long first = position / BLOCK;
    byte[][] blocks =
        call(
            position,
            into.remaining(),
            deadline -> {
              long past = Math.ceilDiv(end, BLOCK);
              byte[][] found = new byte[(int) (past - first)][];
              gather(
                  first,
                  found,
                  deadline,
                  () -> ahead.after(first, past, size() / BLOCK, this::prefetch));
              return found;
            });
    for (long at = position; at < end; ) {
      int length = (int) Math.min(end - at, BLOCK - at % BLOCK);
      into.put(blocks[(int) (at / BLOCK - first)], (int) (at % BLOCK), length);
      at += length;
    }
  }

  @Override
  public void write(long position, ByteBuffer from) {
    List<byte[]> pieces = new ArrayList<>();
    int length = from.remaining();
    for (long at = position; from.hasRemaining(); at += pieces.getLast().length) {
      pieces.add(new byte[Math.min(from.remaining(), BLOCK - Math.floorMod(at, BLOCK))]);
      from.get(pieces.getLast());
    }
    change(
        position,
        length,
        deadline -> {
          long at = position;
          for (byte[] piece : pieces) {
            put(at, piece, deadline);
            at += piece.length;
          }
        });
  }

  @Override
  public void zero(long position, long length) {
    change(
        position,
        length,
        deadline -> {
          long end = position + length;
          long from = Math.min(end, Math.ceilDiv(position, BLOCK) * BLOCK);
          long to = Math.max(from, end / BLOCK * BLOCK);
          if (from < to) {
            writes.withRoom(true, deadline).zero(from / BLOCK, to / BLOCK);
          }
          if (position < from) {
            put(position, new byte[(int) (from - position)], deadline);
          }
          if (to < end) {
            put(to, new byte[(int) (end - to)], deadline);
          }
        });
  }

  @Override
  public void flush() {
    var _ =
        call(
            0,
            0,
            deadline -> {
              writes.flush(deadline);
              return true;
            });
  }

  @Override
  public List<Stretch> map(long position, long length) {
    // The pending writes are taken first, so a batch that is committed meanwhile is not missed.
    List<Run> waiting = call(position, length, _ -> writes.runs());
    return Retries.once(() -> {
      Refusal.require(length > 0, "a map covers at least one byte");
      Run asked =
          Run.newBuilder()
              .setFirst(position / BLOCK)
              .setCount(Math.ceilDiv(position + length, BLOCK) - position / BLOCK)
              .build();
      var map = new BlockMap(new Deadline(timeout).retrying(() -> store.map(asked), _ -> {}));
      waiting.forEach(map::overlay);
      return map.stretches(position, position + length);
    });
  }

  @Override
  public void close() {
    try {
      flush();
    } finally {
      lock.lock();
      try {
        writes.stop(Refusal.invalid("the volume is closed"));
        cache.stop();
      } finally {
        lock.unlock();
      }
    }
  }

  /** Writes within one block. The rest of the block is read and replaced under one lock. */
  private void put(long position, byte[] piece, Deadline deadline) {
    long block = position / BLOCK;
    while (true) {
      Batch batch = writes.withRoom(false, deadline);
      byte[] bytes = piece.length == BLOCK ? piece : localBlock(block);
      if (bytes == null) {
        gather(block, new byte[1][], deadline, () -> {});
        continue;
      }
      if (piece.length < BLOCK) {
        bytes = bytes.clone();
        System.arraycopy(piece, 0, bytes, (int) (position % BLOCK), piece.length);
      }
      if (Arrays.equals(bytes, Batch.ZEROS)) {
        batch.zero(block, block + 1);
      } else {
        batch.put(block, bytes);
      }
      return;
    }
  }

  /** Releases the lock while it waits. {@code beforeWaiting} runs once the fetches are queued. */
  private void gather(long first, byte[][] into, Deadline deadline, Runnable beforeWaiting) {

    for (Runnable once = beforeWaiting; ; once = () -> {}) {
      SequencedSet<ReadCache.Fetch> fetches = new LinkedHashSet<>();
      for (int i = 0; i < into.length; i++) {
        byte[] bytes = into[i] == null ? localBlock(first + i) : into[i];
        if (bytes == null) {
          fetches.add(cache.fetch(first + i, first + into.length, this::isMissing));
        } else {
          into[i] = bytes;
        }
      }
      once.run();
      if (fetches.isEmpty()) {
        return;
      }
      lock.unlock();
      try {
        fetches.forEach(fetch -> deadline.await(fetch.done, cache::lastFailure));
      } catch (Refusal refusal) {
        // This read may have joined a longer fetch, whose damage may lie outside this read.
        if (!refusal.isDamage()
            || fetches.stream()
                .allMatch(it -> it.first >= first && it.end() <= first + into.length)) {
          throw refusal;
        }
        var _ =
            deadline.await(
                CompletableFuture.allOf(
                        fetches.stream().map(it -> it.done).toArray(CompletableFuture[]::new))
                    .handle((_, _) -> true),
                cache::lastFailure);
      } finally {
        lock.lock();
      }
      for (ReadCache.Fetch fetch : fetches) {
        for (long block = Math.max(first, fetch.first);
            block < Math.min(first + into.length, fetch.end());
            block++) {
          byte[] bytes = fetch.get(block);
          if (into[(int) (block - first)] == null && bytes != null) {
            into[(int) (block - first)] = bytes;
          }
        }
      }
    }
  }

  private void prefetch(long first, long end) {
    for (long block = first; block < end; ) {
      block = isMissing(block) ? cache.fetch(block, end, this::isMissing).end() : block + 1;
    }
  }

  private byte @Nullable [] localBlock(long block) {
    byte[] bytes = writes.get(block);
    return bytes == null ? cache.get(block) : bytes;
  }

  private boolean isMissing(long block) {
    return localBlock(block) == null;
  }

  private void change(long position, long length, Consumer<Deadline> work) {
    var _ =
        call(
            position,
            length,
            deadline -> {
              Refusal.forbidUnless(!isReadOnly(), "a snapshot cannot be changed; clone it");
              work.accept(deadline);
              return true;
            });
  }

  private <T> T call(long position, long length, Function<Deadline, T> work) {
    lock.lock();
    try {
      Refusal.require(
          position >= 0 && length >= 0 && length <= size() - position,
          "those bytes lie past the volume's end");
      writes.requireUsable(false);
      return work.apply(new Deadline(timeout));
    } catch (Refusal refusal) {
      throw Failures.of(refusal);
    } finally {
      lock.unlock();
    }
  }
}
