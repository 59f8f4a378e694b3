package dev.hapax.ingest.front.rest;

import dev.hapax.http.Exchange;
import dev.hapax.http.Serving;
import dev.hapax.ingest.front.common.AuditLog;
import dev.hapax.ingest.front.common.RequestRecorder;
import dev.hapax.ingest.front.common.Requests;
import dev.hapax.protocol.Refusal;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.KeyManager;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** Hands each request to its route on a thread of its own, and turns failures into problems. */
public final class HttpFront implements HttpHandler {

  private final Router router;
  private final RequestRecorder recorder;

  public HttpFront(Router router, Requests requests, AuditLog audit, MeterRegistry metrics) {
    this.router = router;
    recorder = new RequestRecorder(requests, audit, metrics, "hapax.http.requests", "route");
  }

  public NettyReactiveWebServerFactory serverAt(
      InetSocketAddress address, Optional<KeyManager> tls) {
    var factory = new NettyReactiveWebServerFactory(address.getPort());
    factory.setAddress(address.getAddress());
    factory.addServerCustomizers(server -> Serving.tune(server, tls));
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
    return Serving.onOwnThread(request, response, this::serve);
  }

  private void serve(Exchange exchange) {
    long began = System.nanoTime();
    var route = new AtomicReference<>("none");
    exchange.serve(
        () -> {
          recorder.began(exchange);
          router.serve(exchange, path -> route.set(exchange.method() + " " + path));
        },
        failure -> {
          recorder.failed(route.toString(), failure);
          return () -> Problems.send(exchange, Refusal.from(failure));
        });
    recorder.served(route.toString(), exchange, Duration.ofNanos(System.nanoTime() - began));
  }

  private static boolean isUri(String target) {
    try {
      return new URI(target).getRawPath() != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
