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

/**
 * Bytes at any position, over blocks: first the writes that wait, then the cache, then the server.
 */
public final class CachedDisk implements Disk {
  private static final int BLOCK = VolumeLimits.BLOCK_BYTES;
  private static final long MIN_CACHE_BYTES = 8 << 20;

  private final BlockStore store;
  private final Duration patience;
  private final ReentrantLock lock = new ReentrantLock();
  private final ReadCache cache;
  private final WriteBack writes;
  private final ReadAhead ahead;

  public CachedDisk(
      BlockStore store, long cacheBytes, Duration patience, Consumer<String> notices) {
    requireEnoughCache(cacheBytes);
    this.store = store;
    this.patience = patience;
    cache = new ReadCache(store, lock, cacheBytes, patience);
    writes = new WriteBack(store, lock, cache::follow, notices);
    ahead = new ReadAhead(Math.min(cacheBytes / 4 / BLOCK, 4L * ReadCache.FETCH_BLOCKS));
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
            time -> {
              long past = Math.ceilDiv(end, BLOCK);
              byte[][] found = new byte[(int) (past - first)][];
              gather(
                  first,
                  found,
                  time,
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
        time -> {
          long at = position;
          for (byte[] piece : pieces) {
            put(at, piece, time);
            at += piece.length;
          }
        });
  }

  @Override
  public void zero(long position, long length) {
    change(
        position,
        length,
        time -> {
          long end = position + length;
          long from = Math.min(end, Math.ceilDiv(position, BLOCK) * BLOCK);
          long to = Math.max(from, end / BLOCK * BLOCK);
          if (from < to) {
            writes.withRoom(true, time).zero(from / BLOCK, to / BLOCK);
          }
          if (position < from) {
            put(position, new byte[(int) (from - position)], time);
          }
          if (to < end) {
            put(to, new byte[(int) (end - to)], time);
          }
        });
  }

  @Override
  public void flush() {
    var _ =
        call(
            0,
            0,
            time -> {
              writes.flush(time);
              return true;
            });
  }

  @Override
  public List<Stretch> map(long position, long length) {
    // Before the server is asked: a batch that is committed in between is then in one or both.
    List<Run> waiting = call(position, length, _ -> writes.runs());
    return Retries.once(() -> {
      Refusal.require(length > 0, "a map covers at least one byte");
      Run asked =
          Run.newBuilder()
              .setFirst(position / BLOCK)
              .setCount(Math.ceilDiv(position + length, BLOCK) - position / BLOCK)
              .build();
      var map = new BlockMap(new Patience(patience).retrying(() -> store.map(asked), _ -> {}));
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

  /** Within one block. What the rest of it holds is read under the same lock as it is replaced. */
  private void put(long position, byte[] piece, Patience time) {
    long block = position / BLOCK;
    while (true) {
      Batch batch = writes.withRoom(false, time);
      byte[] bytes = piece.length == BLOCK ? piece : atHand(block);
      if (bytes == null) {
        gather(block, new byte[1][], time, () -> {});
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

  /**
   * It lets go of the lock while it waits. The last argument runs once its own fetches are queued.
   */
  private void gather(long first, byte[][] into, Patience time, Runnable beforeWaiting) {

    for (Runnable once = beforeWaiting; ; once = () -> {}) {
      SequencedSet<ReadCache.Fetch> fetches = new LinkedHashSet<>();
      for (int i = 0; i < into.length; i++) {
        byte[] bytes = into[i] == null ? atHand(first + i) : into[i];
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
        fetches.forEach(fetch -> time.await(fetch.done, cache::trouble));
      } catch (Refusal refusal) {
        // It may have joined a longer fetch, and the damage may lie in the rest of that.
        if (!refusal.isDamage()
            || fetches.stream()
                .allMatch(it -> it.first >= first && it.end() <= first + into.length)) {
          throw refusal;
        }
        var _ =
            time.await(
                CompletableFuture.allOf(
                        fetches.stream().map(it -> it.done).toArray(CompletableFuture[]::new))
                    .handle((_, _) -> true),
                cache::trouble);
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

  private byte @Nullable [] atHand(long block) {
    byte[] bytes = writes.get(block);
    return bytes == null ? cache.get(block) : bytes;
  }

  private boolean isMissing(long block) {
    return atHand(block) == null;
  }

  private void change(long position, long length, Consumer<Patience> work) {
    var _ =
        call(
            position,
            length,
            time -> {
              Refusal.forbidUnless(!isReadOnly(), "a snapshot cannot be changed; clone it");
              work.accept(time);
              return true;
            });
  }

  private <T> T call(long position, long length, Function<Patience, T> work) {
    lock.lock();
    try {
      Refusal.require(
          position >= 0 && length >= 0 && length <= size() - position,
          "those bytes lie past the volume's end");
      writes.requireUsable(false);
      return work.apply(new Patience(patience));
    } catch (Refusal refusal) {
      throw Failures.of(refusal);
    } finally {
      lock.unlock();
    }
  }
}
