package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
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

  /** For a step of a sealed upload, while others wait for its memory. */
  private static final Duration MAX_STEP_AGE = Duration.ofMinutes(2);

  private final OpenWindow.Tools tools;
  private final WindowCommitter committer;
  private final Blocks content;
  private final Semaphore memory;

  /** Present for a sealed upload. */
  private final Optional<TransferLimits.Steps> steps;

  private final Time time;
  private final Deque<Future<?>> inFlight = new ArrayDeque<>();
  private WindowCommitter.Stages previous = WindowCommitter.Stages.passed();
  private Optional<OpenWindow> last = Optional.empty();
  private int unflushedBytes;
  private long unflushedSince;

  /** Of the open step: the bytes that a flush leaves behind, and the memory for those to come. */
  private int stepBytes;

  private int stepRoom;
  private long stepSince;

  /** Used again for each block, so that it stays in the processor's cache. */
  private byte[] request = new byte[0];

  WindowPipeline(
      OpenWindow.Tools tools,
      UploadHold hold,
      Blocks content,
      Semaphore memory,
      Optional<TransferLimits.Steps> steps,
      Time time) {
    this.steps = steps;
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
    // A frame has a few bytes more than its block, which the enclave does not keep.
    int bytes = steps.isEmpty() ? block.size() : Math.min(block.size(), Limits.SEALED_BLOCK_BYTES);
    if (steps.isEmpty() || (isLast && stepRoom == 0)) {
      reserve(bytes);
    } else {
      addToStep(steps.get(), bytes);
    }
    if (unflushedBytes == 0) {
      unflushedSince = time.nanos();
    }
    unflushedBytes += bytes;
    if (isLast || stepRoom == 0) {
      endStep();
    }
    return call(Feed.newBuilder().setData(block).setLast(isLast));
  }

  /** A step gets all its memory at once, so that it never waits while it cannot drain. */
  private void addToStep(TransferLimits.Steps limit, int bytes) {
    if (stepRoom == 0) {
      limit.begin(this::flush);
      reserve(Limits.SEALED_STEP_BYTES);
      stepRoom = Limits.SEALED_STEP_BYTES;
      stepSince = time.nanos();
    }
    Refusal.require(bytes <= stepRoom, "every block but the last has 256 KiB");
    stepRoom -= bytes;
    stepBytes += bytes;
  }

  private void endStep() {
    memory.release(stepRoom);
    stepRoom = 0;
    stepBytes = 0;
    steps.ifPresent(TransferLimits.Steps::end);
  }

  /** Also reports a window that has failed meanwhile. */
  private void flushIfOld() {
    retire(Limits.MAX_OPEN_WINDOWS);
    if (time.nanos() - unflushedSince > MAX_WINDOW_AGE.toNanos()) {
      flush();
    }
    if (stepRoom > 0
        && time.nanos() - stepSince > MAX_STEP_AGE.toNanos()
        && steps.orElseThrow().areScarce()) {
      throw Refusal.unavailable(
          "the upload has sent less than 4 MiB in two minutes, and others need its memory");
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
    if (unflushedBytes > stepBytes) {
      call(Feed.newBuilder().setFlush(true));
    }
  }

  private long call(Feed.Builder feed) {
    retire(Limits.MAX_OPEN_WINDOWS - 1);
    request = Calls.FEED.encode(feed.setUpload(tools.upload()).build(), request);
    Fed fed = tools.enclave().send(Calls.FEED, request);
    if (fed.hasWindow()) {
      // A window that is full takes the open step along, and one that is flushed does not.
      stepBytes = feed.getFlush() ? stepBytes : 0;
      int bytes = unflushedBytes - stepBytes;
      var window = new OpenWindow(tools, fed.getWindow(), bytes, Optional.empty());
      if (fed.getWindow().getLast()) {
        last = Optional.of(window);
      } else {
        start(window, bytes);
        unflushedBytes = stepBytes;
        unflushedSince = stepSince;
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
    long waited = time.nanos() - began;
    unflushedSince += waited;
    stepSince += waited;
  }

  @Override
  public void close() {
    endStep();
    memory.release(unflushedBytes);
    unflushedBytes = 0;
  }
}
