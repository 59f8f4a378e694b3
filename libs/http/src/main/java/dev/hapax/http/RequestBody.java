package dev.hapax.http;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.netty.http.server.HttpServerRequest;

/** A request's body for a thread that blocks. Netty reads no faster than that thread does. */
final class RequestBody extends BaseSubscriber<ByteBuf> implements Source, AutoCloseable {

  private static final int BUFFERS_AHEAD = 4;

  private sealed interface Arrival {}

  private record Data(ByteBuf bytes) implements Arrival {}

  private enum End implements Arrival {
    COMPLETE,
    CUT_OFF
  }

  private final HttpServerRequest request;

  private final BlockingQueue<Arrival> queue = new LinkedBlockingQueue<>();
  private @Nullable Arrival current;
  private boolean started;
  private boolean closed;
  private long received;
  private long buffersUsed;
  private long lastArrivalNanos;

  RequestBody(HttpServerRequest request) {
    this.request = request;
  }

  /** Returns the announced length, or nothing for a chunked body. */
  OptionalLong announcedLength() {
    HttpHeaders headers = request.requestHeaders();
    return headers.contains("Transfer-Encoding")
        ? OptionalLong.empty()
        : OptionalLong.of(Long.parseLong(headers.get("Content-Length", "0")));
  }

  /** Returns whether the client sends bytes without being asked for them. */
  boolean isOnItsWay() {
    HttpHeaders headers = request.requestHeaders();
    return !headers.get("Content-Length", "0").equals("0") && !headers.contains("Expect");
  }

  /** A client that sent {@code Expect: 100-continue} holds its body back until reading starts. */
  boolean isStarted() {
    return started;
  }

  @Override
  public int read(byte[] buffer, int offset, int length, Duration timeout) {
    if (current == null) {
      current = next(timeout);
    }
    return switch (current) {
      case null -> 0;
      case Data(ByteBuf bytes) -> take(bytes, buffer, offset, length);
      case End end -> {
        OptionalLong announced = announcedLength();
        if (end == End.CUT_OFF || received != announced.orElse(received)) {
          String fault =
              announced.isPresent()
                  ? "cut off before the " + announced.getAsLong() + " bytes announced"
                  : "malformed or cut off before its last chunk";
          throw Refusal.invalid("the body was " + fault + "; nothing was stored");
        }
        yield -1;
      }
    };
  }

  /** Begins to receive. On Netty's own thread, that saves the handler a round trip to it. */
  void start() {
    if (!started) {
      started = true;
      lastArrivalNanos = System.nanoTime();
      request.withConnection(
          it -> HalfClose.whenCutOff(it.channel(), () -> queue.add(End.CUT_OFF)));
      request.receive().subscribe(this);
    }
  }

  private @Nullable Arrival next(Duration timeout) {
    start();
    try {
      Arrival arrival = queue.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (arrival != null) {
        lastArrivalNanos = System.nanoTime();
      } else if (System.nanoTime() - lastArrivalNanos > Serving.MAX_SILENCE.toNanos()) {
        throw new Refusal(Reason.TIMEOUT, "no byte of the body came for 10 minutes");
      }
      return arrival;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Refusal.unavailable("the server is stopping");
    }
  }

  private int take(ByteBuf bytes, byte[] buffer, int offset, int length) {
    int taken = Math.min(length, bytes.readableBytes());
    bytes.readBytes(buffer, offset, taken);
    received += taken;
    if (!bytes.isReadable()) {
      bytes.release();
      current = null;
      if (++buffersUsed % (BUFFERS_AHEAD / 2) == 0) {
        request(BUFFERS_AHEAD / 2);
      }
    }
    return taken;
  }

  @Override
  protected void hookOnSubscribe(Subscription subscription) {
    request(BUFFERS_AHEAD);
  }

  @Override
  protected synchronized void hookOnNext(ByteBuf bytes) {
    if (!closed) {
      queue.add(new Data(bytes.retainedSlice()));
    }
  }

  @Override
  protected void hookOnComplete() {
    queue.add(End.COMPLETE);
  }

  @Override
  protected void hookOnError(Throwable cause) {
    // The cause is not logged, since a parser's message may quote the body.
    queue.add(End.CUT_OFF);
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (started) {
      cancel();
    }
    for (Arrival left = current == null ? queue.poll() : current;
        left != null;
        left = queue.poll()) {
      if (left instanceof Data(ByteBuf bytes)) {
        bytes.release();
      }
    }
    current = End.CUT_OFF;
  }
}
