package dev.hapax.http;

import static java.util.Objects.requireNonNull;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.handler.ssl.SslContextBuilder;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLException;
import reactor.core.publisher.Mono;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** What every HTTP port has in common: its limits, and a thread for each request. */
public final class Serving {
  /** The longest pause in a transfer. It is long, since a program that feeds a pipe may pause. */
  public static final Duration MAX_SILENCE = Duration.ofMinutes(10);

  private static final Connections CONNECTIONS = new Connections();

  /** Each read of a body costs a hand-over to its handler. */
  private static final int MAX_READ_BYTES = 256 * 1024;

  private static final int PLATFORM_THREADS = 16;

  /**
   * A virtual thread wakes two others each time that it waits for a socket, which is a third of a
   * small read's time. So requests get virtual threads only while the platform threads are busy.
   */
  private static final Executor HANDLERS =
      new ThreadPoolExecutor(
          0,
          PLATFORM_THREADS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          Thread.ofPlatform().daemon().name("request").factory(),
          (task, _) -> Thread.startVirtualThread(task));

  private Serving() {}

  /** A cancelled request is not interrupted: it notices at its next read or write. */
  public static Mono<Void> onOwnThread(
      HttpServerRequest request, HttpServerResponse response, Consumer<Exchange> handler) {
    var channel = new AtomicReference<Channel>();
    request.withConnection(it -> channel.set(it.channel()));
    Channel connection = requireNonNull(channel.get());
    return Mono.create(done -> {
      CONNECTIONS.requestBegan(connection);
      var body = new RequestBody(request);
      if (body.isOnItsWay()) {
        body.start();
      }
      var exchange = new Exchange(request, response, body);
      HANDLERS.execute(() -> {
        try {
          handler.accept(exchange);
        } finally {
          exchange.end(() -> {
            CONNECTIONS.requestEnded(connection);
            done.success();
          });
        }
      });
    });
  }

  /** With a key manager, the port speaks TLS only. */
  public static HttpServer tune(HttpServer server, Optional<KeyManager> tls) {
    if (tls.isEmpty()) {
      return tune(server);
    }
    try {
      var context = SslContextBuilder.forServer(tls.get()).protocols("TLSv1.3", "TLSv1.2").build();
      return tune(server).secure(it -> it.sslContext(context));
    } catch (SSLException e) {
      throw new Refusal(Reason.INVALID, "TLS cannot be set up: " + e.getMessage(), e);
    }
  }

  @SuppressWarnings("deprecation") // Without maxChunkSize a body comes in pieces of 8 KiB.
  private static HttpServer tune(HttpServer server) {
    return server
        .httpRequestDecoder(
            it -> it.maxInitialLineLength(16 * 1024).maxHeaderSize(32 * 1024).maxChunkSize(1 << 20))
        .idleTimeout(Duration.ofMinutes(2))
        // A burst is accepted faster than idle connections are closed, so it needs this bound.
        .maxConnections(Connections.MAX + Connections.MAX / 2)
        .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
        .childOption(
            ChannelOption.RECVBUF_ALLOCATOR,
            new AdaptiveRecvByteBufAllocator(64, 2048, MAX_READ_BYTES))
        .doOnChannelInit((_, channel, _) -> {
          CONNECTIONS.opened(channel);
          channel
              .pipeline()
              .addAfter(NettyPipeline.HttpCodec, "malformed-head", new MalformedHead())
              .addAfter("malformed-head", "half-close", new HalfClose());
        });
  }
}
