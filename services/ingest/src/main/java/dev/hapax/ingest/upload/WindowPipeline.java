package dev.hapax.ingest.upload;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Fed;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.shard.Receipt;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/**
 * Feeds one upload to the enclave and keeps several of its windows in flight, within the budget.
 */
final class WindowPipeline implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  /** A slow client's bytes move on after this long, so that it does not sit on shared memory. */
  private static final Duration MAX_WINDOW_AGE = Duration.ofSeconds(2);

  private final UploadSteps steps;
  private final Semaphore memory;
  private final Deque<Future<?>> inFlight = new ArrayDeque<>();
  private Future<?> previousSealed = CompletableFuture.completedFuture(null);
  private int unflushedBytes;
  private long unflushedSince;

  WindowPipeline(UploadSteps steps, Semaphore memory) {
    this.steps = steps;
    this.memory = memory;
  }

  /** Returns the size of the object so far. */
  long feed(ByteString block, boolean last) {
    if (memory.hasQueuedThreads() || !memory.tryAcquire(block.size())) {
      // What this upload holds must be able to drain while it waits, or all could wait for ever.
      flush();
      Waiting.acquire(memory, block.size(), TIMEOUT, "memory for uploads");
    }
    if (unflushedBytes == 0) {
      unflushedSince = System.nanoTime();
    }
    unflushedBytes += block.size();
    return call(Feed.newBuilder().setData(block).setLast(last));
  }

  /** Also reports a window that has failed meanwhile. */
  void flushIfOld() {
    retire(Limits.MAX_OPEN_WINDOWS);
    if (System.nanoTime() - unflushedSince > MAX_WINDOW_AGE.toNanos()) {
      flush();
    }
  }

  /** Waits until every window is stored. */
  void drain() {
    retire(0);
  }

  private void flush() {
    if (unflushedBytes > 0) {
      call(Feed.newBuilder().setFlush(true));
    }
  }

  private long call(Feed.Builder feed) {
    retire(Limits.MAX_OPEN_WINDOWS - 1);
    Fed fed = steps.feed(feed);
    if (fed.hasWindow()) {
      start(fed.getWindow(), unflushedBytes);
      unflushedBytes = 0;
    }
    return fed.getSize();
  }

  private void start(Window window, int bytes) {
    Future<?> before = previousSealed;
    var sealed = new CompletableFuture<List<PageToStore>>();
    previousSealed = sealed;
    var task =
        new java.util.concurrent.FutureTask<>(
            () -> {
              try {
                List<Receipt> receipts = steps.store(window);
                Waiting.get(before, TIMEOUT, "an earlier part of the upload");
                sealed.complete(steps.seal(window, receipts));
              } catch (RuntimeException e) {
                sealed.completeExceptionally(e);
                throw e;
              } finally {
                memory.release(bytes);
              }
              steps.storePages(sealed.resultNow());
            },
            true);
    inFlight.add(task);
    Thread.ofVirtual().start(task);
  }

  private void retire(int mayRemain) {
    while (inFlight.size() > mayRemain || (!inFlight.isEmpty() && inFlight.element().isDone())) {
      Waiting.get(inFlight.remove(), TIMEOUT, "a part of the upload");
    }
  }

  /** Windows still in flight fail at their next enclave call, and give back their own memory. */
  @Override
  public void close() {
    memory.release(unflushedBytes);
    unflushedBytes = 0;
  }
}
