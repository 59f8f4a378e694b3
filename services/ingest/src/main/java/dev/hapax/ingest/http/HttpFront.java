package dev.hapax.ingest.http;

import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Mono;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/**
 * Hands each request from Netty to its route on a virtual thread, and turns failures into problems.
 */
public final class HttpFront implements HttpHandler {
  private static final Logger LOG = LoggerFactory.getLogger(HttpFront.class);
  private static final int MAX_CONNECTIONS = 10_000;

/** Each read of a body costs a hand-over to its handler. */
private static final int MAX_READ_BYTES = 256 * 1024;

  private final Router router;
  private final MeterRegistry metrics;

  public HttpFront(Router router, MeterRegistry metrics) {
    this.router = router;
    this.metrics = metrics;
  }

  public NettyReactiveWebServerFactory serverAt(InetSocketAddress address) {
    var factory = new NettyReactiveWebServerFactory(address.getPort());
    factory.setAddress(address.getAddress());
    factory.addServerCustomizers(HttpFront::tune);
    // Spring would answer a target that is no URI with an empty 400. These get our own answer.
    factory.addRouteProviders(
        routes -> routes.route(request -> !isUri(request.uri()), this::serve));
    return factory;
  }

  @Override
  public Mono<Void> handle(ServerHttpRequest request, ServerHttpResponse response) {
    return serve(
        ServerHttpRequestDecorator.getNativeRequest(request),
        ServerHttpResponseDecorator.getNativeResponse(response));
  }

  private Mono<Void> serve(HttpServerRequest request, HttpServerResponse response) {
    // A cancelled request is not interrupted: it notices at its next read or write.
    return Mono.create(done ->
        Thread.ofVirtual()
            .start(() -> {
              try (var exchange = new Exchange(request, response)) {
                serve(exchange);
              } finally {
                done.success();
              }
            }));
  }

  private void serve(Exchange exchange) {
    Timer.Sample sample = Timer.start();
    String route = "none";
    try {
      MalformedHead.refuseIfSo(exchange);
      Router.Endpoint endpoint = router.match(exchange);
      route = exchange.method() + " " + endpoint.path();
      endpoint.serve(exchange);
    } catch (Exchange.ClientGone gone) {
      exchange.abort();
    } catch (Refusal refusal) {
      if (refusal.isFault()) {
        LOG.warn("{} failed: {}", route, refusal.getMessage());
      }
      refuse(exchange, refusal);
    } catch (RuntimeException e) {
      LOG.error("{} failed", route, e);
      refuse(exchange, new Refusal(Reason.INTERNAL, "the server failed; its log has the cause"));
    }
    sample.stop(
        metrics.timer(
            "hapax.http.requests", "route", route, "status", Integer.toString(exchange.status())));
  }

  private static void refuse(Exchange exchange, Refusal refusal) {
    if (exchange.isAnswered()) {
      exchange.abort();
      return;
    }
    try {
      Problems.send(exchange, refusal);
    } catch (Exchange.ClientGone gone) {
      exchange.abort();
    }
  }

  @SuppressWarnings("deprecation") // Without maxChunkSize a body comes in pieces of 8 KiB.
  private static HttpServer tune(HttpServer server) {
    return server
        .httpRequestDecoder(
            it -> it.maxInitialLineLength(16 * 1024).maxHeaderSize(32 * 1024).maxChunkSize(1 << 20))
        .idleTimeout(Duration.ofMinutes(2))
        .maxConnections(MAX_CONNECTIONS)
        .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
.childOption(ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(64, 2048, MAX_READ_BYTES))
        .doOnChannelInit((_, channel, _) ->
            channel
                .pipeline()
                .addAfter(NettyPipeline.HttpCodec, "malformed-head", new MalformedHead())
                .addAfter("malformed-head", "half-close", new HalfClose()));
  }

  private static boolean isUri(String target) {
    try {
      return new URI(target).getRawPath() != null;
    } catch (java.net.URISyntaxException e) {
      return false;
    }
  }
}
