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
 * the node's memory allows. A sealed upload's window closes only after a whole stride of 4 MiB, at
 * the object's end, or when the enclave has cut 12,288 pieces.
 */
final class StreamSource implements ContentSource {

  /** A slow client's bytes are flushed after this long, which frees their shared memory. */
  private static final Duration MAX_WINDOW_AGE = Duration.ofSeconds(2);

  /** A sealed upload's stride may take this long while other uploads wait for its memory. */
  private static final Duration MAX_STRIDE_AGE = Duration.ofMinutes(2);

  private final UploadDriver upload;
  private final Blocks content;
  private final Semaphore memory;

  /** Only a sealed upload has strides. */
  private final Optional<TransferLimits.StrideReservation> strides;

  private final Time time;
  private final Deque<Future<?>> inFlight = new ArrayDeque<>();

  private Optional<PendingWindow> last = Optional.empty();
  private int unflushedBytes;
  private long unflushedSince;

  /** The open stride's bytes, which a flush leaves behind. {@code strideRoom} is the rest of it. */
  private int strideBytes;

  private int strideRoom;
  private long strideSince;

  StreamSource(
      UploadDriver upload,
      Blocks content,
      Semaphore memory,
      Optional<TransferLimits.StrideReservation> strides,
      Time time) {
    this.strides = strides;
    this.content = content;
    this.upload = upload;
    this.memory = memory;
    this.time = time;
  }

  @Override
  public Optional<PendingWindow> feedAll() {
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
    int bytes =
        strides.isEmpty() ? block.size() : Math.min(block.size(), Limits.SEALED_BLOCK_BYTES);
    if (strides.isEmpty() || (isLast && strideRoom == 0)) {
      reserve(bytes);
    } else {
      addToStride(strides.get(), bytes);
    }
    if (unflushedBytes == 0) {
      unflushedSince = time.nanos();
    }
    unflushedBytes += bytes;
    if (isLast || strideRoom == 0) {
      endStride();
    }
    call(Feed.newBuilder().setData(block).setLast(isLast));
  }

  /** A stride gets all its memory at once, so that it never waits while it cannot drain. */
  private void addToStride(TransferLimits.StrideReservation limit, int bytes) {
    if (strideRoom == 0) {
      limit.begin(this::flush);
      reserve(Limits.SEALED_STRIDE_BYTES);
      strideRoom = Limits.SEALED_STRIDE_BYTES;
      strideSince = time.nanos();
    }
    Refusal.require(bytes <= strideRoom, "every block but the last has 256 KiB");
    strideRoom -= bytes;
    strideBytes += bytes;
  }

  private void endStride() {
    memory.release(strideRoom);
    strideRoom = 0;
    strideBytes = 0;
    strides.ifPresent(TransferLimits.StrideReservation::end);
  }

  /** Flushes bytes that have waited too long, and throws if a window has failed meanwhile. */
  private void flushIfOld() {
    awaitOldest(Limits.MAX_PENDING_WINDOWS);
    if (time.nanos() - unflushedSince > MAX_WINDOW_AGE.toNanos()) {
      flush();
    }
    if (strideRoom > 0
        && time.nanos() - strideSince > MAX_STRIDE_AGE.toNanos()
        && strides.orElseThrow().areScarce()) {
      throw Refusal.unavailable(
          "the upload has sent less than 4 MiB in two minutes, and others need its memory");
    }
  }

  private void reserve(int bytes) {
    while (memory.hasQueuedThreads() || !memory.tryAcquire(bytes)) {
      if (inFlight.isEmpty()) {
        // The bytes held must drain during the wait, or all uploads could wait for ever.
        flush();
        Waiting.acquire(memory, bytes, UploadDriver.TIMEOUT, "memory for uploads");
        return;
      }
      // This upload's windows will free memory, so the open window need not be cut short.
      awaitOldest(inFlight.size() - 1);
    }
  }

  private void flush() {
    if (unflushedBytes > strideBytes) {
      call(Feed.newBuilder().setFlush(true));
    }
  }

  private void call(Feed.Builder feed) {
    awaitOldest(Limits.MAX_PENDING_WINDOWS - 1);
    FeedResult fed = upload.feed(feed);
    if (fed.hasWindow()) {
      // A window that is full takes the open stride along, and one that is flushed does not.
      strideBytes = feed.getFlush() ? strideBytes : 0;
      int bytes = unflushedBytes - strideBytes;
      PendingWindow window = upload.track(fed.getWindow(), bytes, Optional.empty());
      if (fed.getWindow().getLast()) {
        last = Optional.of(window);
      } else {
        start(window, bytes);
        unflushedBytes = strideBytes;
        unflushedSince = strideSince;
      }
    }
  }

  private void start(PendingWindow window, int bytes) {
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
      Waiting.get(inFlight.element(), UploadDriver.TIMEOUT, "a part of the upload");
      var _ = inFlight.remove();
    }
    // The server caused that wait, so it does not count against the client.
    long waited = time.nanos() - began;
    unflushedSince += waited;
    strideSince += waited;
  }

  @Override
  public void close() {
    endStride();
    memory.release(unflushedBytes);
    unflushedBytes = 0;
  }
}
