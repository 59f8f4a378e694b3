package dev.hapax.ingest.upload;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Fed;
import dev.hapax.protocol.calls.Feed;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/**
 * Feeds one upload to the enclave and keeps several of its windows in flight, within the budget.
 */
final class WindowPipeline implements Intake {
  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  /** A slow client's bytes move on after this long, so that it does not sit on shared memory. */
  private static final Duration MAX_WINDOW_AGE = Duration.ofSeconds(2);

  private final OpenWindow.Tools tools;
  private final WindowCommitter committer;
  private final Blocks content;
  private final Semaphore memory;
  private final Time time;
  private final Deque<Future<?>> inFlight = new ArrayDeque<>();
  private WindowCommitter.Stages previous = WindowCommitter.Stages.passed();
  private Optional<OpenWindow> last = Optional.empty();
  private int unflushedBytes;
  private long unflushedSince;

  /** Used again for each block, so that it stays in the processor's cache. */
  private byte[] request = new byte[0];

  WindowPipeline(
      OpenWindow.Tools tools, UploadHold hold, Blocks content, Semaphore memory, Time time) {
    this.content = content;
    this.tools = tools;
    this.memory = memory;
    this.time = time;
    committer = new WindowCommitter(tools.segments(), hold);
  }

  @Override
  public Optional<OpenWindow> takeAll(long room) {
    Blocks.Block block;
    do {
      block = content.next(this::flushIfOld);
      Intake.requireWithin(room, feed(block.data(), block.last()));
    } while (!block.last());
    last.ifPresent(OpenWindow::store);
    retire(0);
    last.ifPresent(OpenWindow::seal);
    return last;
  }

  /** Returns the size of the object so far. */
  private long feed(ByteString block, boolean isLast) {
    tools.received().increment(block.size());
    reserve(block.size());
    if (unflushedBytes == 0) {
      unflushedSince = time.nanos();
    }
    unflushedBytes += block.size();
    return call(Feed.newBuilder().setData(block).setLast(isLast));
  }

  /** Also reports a window that has failed meanwhile. */
  private void flushIfOld() {
    retire(Limits.MAX_OPEN_WINDOWS);
    if (time.nanos() - unflushedSince > MAX_WINDOW_AGE.toNanos()) {
      flush();
    }
  }

  private void reserve(int bytes) {
    while (memory.hasQueuedThreads() || !memory.tryAcquire(bytes)) {
      if (inFlight.isEmpty()) {
        // What this upload holds must be able to drain while it waits, or all could wait for ever.
        flush();
        Waiting.acquire(memory, bytes, TIMEOUT, "memory for uploads");
        return;
      }
      // Its own windows give memory back, so the open one need not be cut short.
      retire(inFlight.size() - 1);
    }
  }

  private void flush() {
    if (unflushedBytes > 0) {
      call(Feed.newBuilder().setFlush(true));
    }
  }

  private long call(Feed.Builder feed) {
    retire(Limits.MAX_OPEN_WINDOWS - 1);
    request = Calls.FEED.encode(feed.setUpload(tools.upload()).build(), request);
    Fed fed = tools.enclave().send(Calls.FEED, request);
    if (fed.hasWindow()) {
      var window = new OpenWindow(tools, fed.getWindow(), unflushedBytes, Optional.empty());
      if (fed.getWindow().getLast()) {
        last = Optional.of(window);
      } else {
        start(window, unflushedBytes);
        unflushedBytes = 0;
      }
    }
    return fed.getSize();
  }

  private void start(OpenWindow window, int bytes) {
    WindowCommitter.Stages before = previous;
    var own = new WindowCommitter.Stages();
    previous = own;
    inFlight.add(
        Background.run(() -> {
          try {
            committer.commit(window, before, own);
          } finally {
            memory.release(bytes);
          }
        }));
  }

  private void retire(int mayRemain) {
    long began = time.nanos();
    while (inFlight.size() > mayRemain || (!inFlight.isEmpty() && inFlight.element().isDone())) {
      Waiting.get(inFlight.remove(), TIMEOUT, "a part of the upload");
    }
    // That time is the server's, and does not make the client a slow one.
    unflushedSince += time.nanos() - began;
  }

  @Override
  public void close() {
    memory.release(unflushedBytes);
    unflushedBytes = 0;
  }
}
