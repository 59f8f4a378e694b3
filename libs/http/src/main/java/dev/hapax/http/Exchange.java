package dev.hapax.http;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaders;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.http.server.WebsocketServerSpec;

/** One request and its response, for a handler that blocks on a thread of its own. */
public final class Exchange {
  public static final int MAX_SHORT_BODY_BYTES = 64 * 1024;
  private static final int WRITE_BYTES = 512 * 1024;

  private static final Duration MAX_DRAIN = Duration.ofSeconds(2);

  /** The client went away or stopped reading. Nobody is left to tell. */
  static final class ClientGone extends RuntimeException {
    ClientGone(Throwable cause) {
      super(cause);
    }
  }

  private final HttpServerRequest request;
  private final HttpServerResponse response;
  private final Target target;
  private final RequestBody body;

  private boolean answered;
  private CompletableFuture<?> lastWrite = CompletableFuture.completedFuture(true);
  private Traffic traffic = Traffic.UNWATCHED;
  private final Map<String, String> notes = new LinkedHashMap<>();
  private final Deque<Runnable> atEnd = new ArrayDeque<>();
  private BooleanSupplier isLast = () -> false;

  /** Stored content is a user's text, never a page of this origin. */
  private String policy = "sandbox; default-src 'none'";

  Exchange(HttpServerRequest request, HttpServerResponse response, RequestBody body) {
    this.request = request;
    this.response = response;
    target = Target.of(request.uri());
    this.body = body;
  }

  public String method() {
    return request.method().name();
  }

  public Target target() {
    return target;
  }

  /** Decodes a name that is percent-encoded as in a URL. */
  public static String percentDecoded(String text) {
    return Target.decode(text);
  }

  public HttpHeaders headers() {
    return request.requestHeaders();
  }

  /** Returns a header's value. A repeated header's values are joined by commas. */
  public Optional<String> header(String name) {
    List<String> values = headers().getAll(name);
    return values.isEmpty() ? Optional.empty() : Optional.of(String.join(", ", values));
  }

  /** Returns the announced length, or nothing for a chunked body. */
  public OptionalLong contentLength() {
    return body.announcedLength();
  }

  public Source body() {
    return (buffer, offset, length, timeout) -> {
      int read = body.read(buffer, offset, length, timeout);
      traffic.received(Math.max(0, read));
      return read;
    };
  }

  /** Returns the address of the client, or of its proxy. */
  public String peer() {
    InetSocketAddress address = request.remoteAddress();
    return address == null ? "" : address.getAddress().getHostAddress();
  }

  /** Adds a field to the audit log's entry. It must never hold content or a secret. */
  public void note(String name, String value) {
    notes.put(name, value);
  }

  public Map<String, String> notes() {
    return notes;
  }

  public void watch(Traffic watcher) {
    traffic = watcher;
  }

  /** Runs the action when the request ends, however it ends. It must not block. */
  public void atEnd(Runnable action) {
    atEnd.push(action);
  }

  /** If this holds when the answer begins, the client is told to use another connection next. */
  public void closeConnectionIf(BooleanSupplier condition) {
    isLast = condition;
  }

  public byte[] shortBody() {
    return shortBody(MAX_SHORT_BODY_BYTES);
  }

  public byte[] shortBody(int maxBytes) {
    byte[] bytes = new byte[Math.clamp(contentLength().orElse(maxBytes), 0, maxBytes) + 1];
    int length = 0;
    for (int read = 0;
        read >= 0;
        read = body.read(bytes, length, bytes.length - length, MAX_DRAIN)) {
      length += read;
      if (length > maxBytes) {
        throw new Refusal(Reason.TOO_LARGE, "this body is at most " + maxBytes / 1024 + " KiB");
      }
    }
    return Arrays.copyOf(bytes, length);
  }

  public void setHeader(String name, Object value) {
    response.header(name, value.toString());
  }

  public void send(int status) {
    start(status);
    finish(response.send(), 0);
  }

  public void send(int status, String contentType, byte[] content) {
    setHeader("Content-Type", contentType);
    setHeader("Content-Length", content.length);
    traffic.sending(method().equals("HEAD") ? 0 : content.length);
    start(status);
    finish(
        method().equals("HEAD")
            ? response.send()
            : response.sendByteArray(Mono.just(content)).then(),
        content.length);
  }

  /** Sends one of the server's own pages, without the sandbox that every other answer is in. */
  public void sendPage(String contentSecurityPolicy, String contentType, byte[] content) {
    policy = contentSecurityPolicy;
    send(200, contentType, content);
  }

  /** Sends the headers first, if it has not yet. Returns when the socket has taken the bytes. */
  public void stream(int status, ByteString content) {
    if (!answered) {
      start(status);
      if (content.size() <= WRITE_BYTES
          && Integer.toString(content.size())
              .equals(response.responseHeaders().get("Content-Length"))) {
        traffic.sending(content.size());
        // All of a short body goes in one write with the headers.
        finish(
            response.send(Mono.just(Unpooled.wrappedBuffer(content.asReadOnlyByteBuffer()))).then(),
            content.size());
        return;
      }
      flush(response.sendHeaders().then());
    }
    for (int at = 0; at < content.size(); at += WRITE_BYTES) {
      ByteBuffer part =
          content.substring(at, Math.min(content.size(), at + WRITE_BYTES)).asReadOnlyByteBuffer();
      traffic.sending(part.remaining());
      // As a Mono it would count as the whole body, and be dropped for coming after the headers.
      flush(response.send(Flux.just(Unpooled.wrappedBuffer(part))).then());
    }
  }

  /** Turns the connection into a WebSocket, which lasts as long as the handler runs. */
  public void upgrade(int maxMessageBytes, Consumer<MessageSocket> handler) {
    Refusal.require(
        method().equals("GET")
            && header("Upgrade").filter("websocket"::equalsIgnoreCase).isPresent()
            && header("Sec-WebSocket-Key").isPresent(),
        "this route is a WebSocket; a proxy in front of it must pass the Upgrade header on");
    answered = true;
    response.status(101);
    var socket = new CompletableFuture<MessageSocket>();
    var ended = new CompletableFuture<Boolean>();
    response
        .sendWebsocket(
            (in, out) -> {
              socket.complete(new MessageSocket(in, out, maxMessageBytes, traffic));
              return Mono.fromFuture(ended).then();
            },
            WebsocketServerSpec.builder().maxFramePayloadLength(maxMessageBytes).build())
        .subscribe(null, socket::completeExceptionally, () -> socket.cancel(false));
    try {
      flush(Mono.fromFuture(socket).then());
      handler.accept(socket.resultNow());
    } finally {
      ended.complete(true);
    }
  }

  /**
   * Runs the handler. If that fails, {@code onFailure} is given the failure and returns the action
   * that sends the error, which is run unless the response has begun.
   */
  public void serve(Runnable handler, Function<RuntimeException, Runnable> onFailure) {
    try {
      try {
        MalformedHead.requireWellFormed(this);
        handler.run();
      } catch (ClientGone gone) {
        throw gone;
      } catch (RuntimeException e) {
        Runnable error = onFailure.apply(e);
        if (answered) {
          abort();
        } else {
          error.run();
        }
      }
    } catch (ClientGone gone) {
      abort();
    }
  }

  public int status() {
    return response.status().code();
  }

  /** Drops what a handler had set before it failed. */
  public void resetHeaders(Set<String> keep) {
    HttpHeaders headers = response.responseHeaders();
    List.copyOf(headers.names()).stream()
        .filter(name -> !keep.contains(name))
        .forEach(headers::remove);
  }

  /** Closes the connection, which is the only way to say that a begun response is incomplete. */
  private void abort() {
    response.withConnection(connection -> connection.channel().close().isDone());
  }

  private void start(int status) {
    answered = true;

    setHeader("X-Content-Type-Options", "nosniff");
    setHeader("Content-Security-Policy", policy);
    response.status(status);
    if ((contentLength().orElse(1) > 0 && !drained()) || isLast.getAsBoolean()) {
      response.keepAlive(false);
    }
  }

  /** Reads the rest of the body for a moment, since many clients read no answer until then. */
  private boolean drained() {
    if (!body.isStarted() && header("Expect").isPresent()) {
      return false;
    }
    byte[] discarded = new byte[8192];
    long deadline = System.nanoTime() + MAX_DRAIN.toNanos();
    try {
      while (System.nanoTime() - deadline < 0) {
        if (body.read(discarded, 0, discarded.length, Duration.ofMillis(100)) < 0) {
          return true;
        }
      }
      return false;
    } catch (Refusal cutOff) {
      return false;
    }
  }

  /** The handler does not wait for a short answer, which saves two hand-overs between threads. */
  private void finish(Mono<Void> write, int bytes) {
    if (bytes > MAX_SHORT_BODY_BYTES) {
      flush(write);
    } else {
      lastWrite = write.toFuture().orTimeout(Serving.MAX_SILENCE.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  private static void flush(Mono<Void> write) {
    try {
      write.block(Serving.MAX_SILENCE);
    } catch (RuntimeException e) {
      throw new ClientGone(e);
    }
  }

  /** Ends the request once the socket has taken the whole answer, and then runs the action. */
  void end(Runnable then) {
    body.close();
    var _ =
        lastWrite.whenComplete((_, failure) -> {
          atEnd.forEach(Runnable::run);
          if (failure != null) {
            abort();
          }
          then.run();
        });
  }
}
