package dev.hapax.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.hapax.protocol.Bytes;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/**
 * A program's port for probes, which tell only whether it serves, and for metrics, which need a
 * token.
 */
final class OpsServer implements AutoCloseable {
  private final HttpServer server;
  private final ByteString authorization;
  private final BooleanSupplier ready;
  private final PrometheusMeterRegistry metrics;

  OpsServer(
      InetSocketAddress address,
      ByteString token,
      BooleanSupplier ready,
      PrometheusMeterRegistry metrics)
      throws IOException {
    authorization = Bytes.sha256(ByteString.copyFromUtf8("Bearer ").concat(token));
    this.ready = ready;
    this.metrics = metrics;
    System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "256");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    server = HttpServer.create(address, 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/", this::serve);
    server.start();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      switch (exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath()) {
        case "GET /livez" -> send(exchange, 200, "alive\n");
        case "GET /readyz" -> {
          boolean isReady = ready.getAsBoolean();
          send(exchange, isReady ? 200 : 503, isReady ? "ready\n" : "not ready\n");
        }
        case "GET /metrics" -> sendMetrics(exchange);
        default -> send(exchange, 404, "this port has GET /livez, /readyz and /metrics\n");
      }
    }
  }

  private void sendMetrics(HttpExchange exchange) throws IOException {
    String given =
        Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
    if (Bytes.sameSecret(Bytes.sha256(ByteString.copyFromUtf8(given)), authorization)) {
      send(exchange, 200, metrics.scrape());
    } else {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
      send(exchange, 401, "metrics need the metrics token\n");
    }
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    byte[] body = text.getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    exchange.sendResponseHeaders(status, body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
