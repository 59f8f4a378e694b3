package dev.hapax.ingest.operations.upload;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets any thread that needs a frame read the client's next one on behalf of all. No thread reads
 * unless one is waiting, so an upload never consumes the session's next request.
 */
final class SharedReader {
  private final ClientFrames client;
  private final Consumer<ByteString> handler;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition frameIsHandled = lock.newCondition();
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private boolean isReading;

  /** The handler gets one frame at a time, in order. */
  SharedReader(ClientFrames client, Consumer<ByteString> handler) {
    this.client = client;
    this.handler = handler;
  }

  /** Reads frames until the condition holds. Only the handler may make it true. */
  void readUntil(BooleanSupplier done, Duration limit, String what) {
    long deadline = System.nanoTime() + limit.toNanos();
    Runnable checkTime =
        () -> {
          if (System.nanoTime() - deadline > 0) {
            fail(
                new Refusal(
                    Reason.TIMEOUT,
                    "the client did not send "
                        + what
                        + " within "
                        + limit.toMinutes()
                        + " minutes"));
          }
        };
    while (takeTurn(done, checkTime)) {
      try {
        client.poll().ifPresent(handler);
      } catch (RuntimeException e) {
        fail(e);
      } finally {
        endTurn();
      }
    }
  }

  /** Ends every wait within a second. The first cause that is given is the one thrown. */
  void fail(RuntimeException cause) {
    failure.compareAndSet(null, cause);
  }

  void requireNoFailure() {
    RuntimeException cause = failure.get();
    if (cause != null) {
      throw cause;
    }
  }

  /** Waits to become the reading thread. Returns false if the condition holds first. */
  private boolean takeTurn(BooleanSupplier done, Runnable checkTime) {
    lock.lock();
    try {
      while (true) {
        requireNoFailure();
        if (done.getAsBoolean()) {
          return false;
        }
        checkTime.run();
        if (!isReading) {
          isReading = true;
          return true;
        }
        frameIsHandled.awaitUninterruptibly();
      }
    } finally {
      lock.unlock();
    }
  }

  private void endTurn() {
    lock.lock();
    try {
      isReading = false;
      frameIsHandled.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
