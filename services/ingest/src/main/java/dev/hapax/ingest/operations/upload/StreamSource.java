package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/**
 * Feeds the content of a gateway or sealed upload, and keeps as many of its windows in flight as
 * the node's memory allows. A sealed upload's window can only close after a whole step of 4 MiB.
 */
final class StreamSource implements ContentSource {

  /** A slow client's bytes are flushed after this long, which frees their shared memory. */
  private static final Duration MAX_WINDOW_AGE = Duration.ofSeconds(2);

  /** A sealed upload's step may take this long while other uploads wait for its memory. */
  private static final Duration MAX_STEP_AGE = Duration.ofMinutes(2);

  private final Upload upload;
  private final Blocks content;
  private final Semaphore memory;

  /** Only a sealed upload has steps. */
  private final Optional<TransferLimits.StepReservation> steps;

  private final Time time;
  private final Deque<Future<?>> inFlight = new ArrayDeque<>();

  private Optional<OpenWindow> last = Optional.empty();
  private int unflushedBytes;
  private long unflushedSince;

  /** The open step's bytes, which a flush leaves behind. {@code stepRoom} is the rest of it. */
  private int stepBytes;

  private int stepRoom;
  private long stepSince;

  StreamSource(
      Upload upload,
      Blocks content,
      Semaphore memory,
      Optional<TransferLimits.StepReservation> steps,
      Time time) {
    this.steps = steps;
    this.content = content;
    this.upload = upload;
    this.memory = memory;
    this.time = time;
  }

  @Override
  public Optional<OpenWindow> feedAll() {
    Blocks.Block block;
    do {
      block = content.next(this::flushIfOld);
      feed(block.data(), block.last());
    } while (!block.last());
    return last;
  }

  @Override
  public void awaitWindows() {
    awaitOldest(0);
  }

  private void feed(ByteString block, boolean isLast) {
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
    call(Feed.newBuilder().setData(block).setLast(isLast));
  }

  /** A step gets all its memory at once, so that it never waits while it cannot drain. */
  private void addToStep(TransferLimits.StepReservation limit, int bytes) {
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
    steps.ifPresent(TransferLimits.StepReservation::end);
  }

  /** Flushes bytes that have waited too long, and throws if a window has failed meanwhile. */
  private void flushIfOld() {
    awaitOldest(Limits.MAX_OPEN_WINDOWS);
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
        // The bytes held must drain during the wait, or all uploads could wait for ever.
        flush();
        Waiting.acquire(memory, bytes, Upload.TIMEOUT, "memory for uploads");
        return;
      }
      // This upload's windows will free memory, so the open window need not be cut short.
      awaitOldest(inFlight.size() - 1);
    }
  }

  private void flush() {
    if (unflushedBytes > stepBytes) {
      call(Feed.newBuilder().setFlush(true));
    }
  }

  private void call(Feed.Builder feed) {
    awaitOldest(Limits.MAX_OPEN_WINDOWS - 1);
    FeedResult fed = upload.feed(feed);
    if (fed.hasWindow()) {
      // A window that is full takes the open step along, and one that is flushed does not.
      stepBytes = feed.getFlush() ? stepBytes : 0;
      int bytes = unflushedBytes - stepBytes;
      OpenWindow window = upload.open(fed.getWindow(), bytes, Optional.empty());
      if (fed.getWindow().getLast()) {
        last = Optional.of(window);
      } else {
        start(window, bytes);
        unflushedBytes = stepBytes;
        unflushedSince = stepSince;
      }
    }
  }

  private void start(OpenWindow window, int bytes) {
    inFlight.add(
        Background.run(() -> {
          try {
            upload.commitWindow(window);
          } finally {
            memory.release(bytes);
          }
        }));
  }

  private void awaitOldest(int mayRemain) {
    long began = time.nanos();
    while (inFlight.size() > mayRemain || (!inFlight.isEmpty() && inFlight.element().isDone())) {
      // A failed window stays in the queue, or a retry of the last one would commit without it.
      Waiting.get(inFlight.element(), Upload.TIMEOUT, "a part of the upload");
      var _ = inFlight.remove();
    }
    // The server caused that wait, so it does not count against the client.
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
