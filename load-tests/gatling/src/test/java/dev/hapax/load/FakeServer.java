package dev.hapax.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** As much of the REST API as the simulations use, in memory, with faults to order. */
final class FakeServer implements AutoCloseable {
  enum Fault {
    NONE,
    FLIP,
    FLIP_AND_CUT,
    CUT,
    SHORTEN,
    FREEZE,
    TRICKLE,
    BUSY,
    BREAK
  }

  /** The next reads meet these, one each. */
  final Queue<Fault> faults = new ConcurrentLinkedQueue<>();

  /** Whether each has limits. One that has is always past them. */
  final Map<String, Boolean> tenants = new ConcurrentHashMap<>();

  final Map<String, byte[]> objects = new ConcurrentHashMap<>();
  volatile String keyToLose = "";
  volatile Duration delayWhileFlooded = Duration.ZERO;

  private final HttpServer server;
  private volatile long floodedUntil = System.nanoTime();

  FakeServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.createContext("/v1/admin/zones", exchange -> send(exchange, 201, "{}"));
    server.createContext("/v1/admin/tenants", this::tenant);
    server.createContext("/v1/buckets/", this::bucket);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void tenant(HttpExchange exchange) throws IOException {
    if (exchange.getRequestMethod().equals("DELETE")) {
      tenants.remove(exchange.getRequestURI().getPath().replaceAll(".*/", ""));
      send(exchange, 204, "");
      return;
    }
    JsonNode fields = new ObjectMapper().readTree(exchange.getRequestBody());
    String name = fields.get("name").asText();
    tenants.put(name, fields.has("requestsPerSecond"));
    send(exchange, 201, "{\"token\": \"" + name + "\"}");
  }

  private void bucket(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    String token = exchange.getRequestHeaders().getFirst("Authorization").replace("Bearer ", "");
    byte[] body = exchange.getRequestBody().readAllBytes();
    if (!path.contains("/objects/")) {
      send(exchange, 201, "");
      return;
    }
    if (tenants.get(token)) {
      floodedUntil = System.nanoTime() + Duration.ofMillis(200).toNanos();
      send(exchange, 429, "");
      return;
    }
    if (System.nanoTime() - floodedUntil < 0) {
      LockSupport.parkNanos(delayWhileFlooded.toNanos());
    }
    if (exchange.getRequestMethod().equals("PUT")) {
      if (!path.endsWith("/objects/" + keyToLose)) {
        objects.put(path, body);
      }
      send(exchange, 201, "");
    } else if (objects.containsKey(path)) {
      read(exchange, objects.get(path));
    } else {
      send(exchange, 404, "");
    }
  }

  private void read(HttpExchange exchange, byte[] object) throws IOException {
    String range = exchange.getRequestHeaders().getFirst("Range");
    int status = range == null ? 200 : 206;
    String[] ends = (range == null ? "=0-" + (object.length - 1) : range).split("[=-]", -1);
    byte[] body =
        Arrays.copyOfRange(object, Integer.parseInt(ends[1]), Integer.parseInt(ends[2]) + 1);
    Fault fault = Objects.requireNonNullElse(faults.poll(), Fault.NONE);
    if (fault == Fault.FLIP || fault == Fault.FLIP_AND_CUT) {
      body[body.length / 3] ^= 1;
    }
    switch (fault) {
      case NONE, FLIP -> send(exchange, status, body);
      case SHORTEN -> send(exchange, status, Arrays.copyOf(body, body.length - 1));
      case BUSY -> send(exchange, 503, "");
      case BREAK -> send(exchange, 500, "");
      case TRICKLE -> trickle(exchange, status, body, 8, 8);
      case FREEZE -> exchange.sendResponseHeaders(status, body.length);
      case CUT, FLIP_AND_CUT -> trickle(exchange, status, body, 1, 2);
    }
  }

  private static void trickle(HttpExchange exchange, int status, byte[] body, int sent, int pieces)
      throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length);
      for (int i = 0; i < sent; i++) {
        int from = body.length * i / pieces;
        exchange.getResponseBody().write(body, from, body.length * (i + 1) / pieces - from);
        exchange.getResponseBody().flush();
        LockSupport.parkNanos(Duration.ofMillis(150).toNanos());
      }
    }
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    send(exchange, status, text.getBytes(UTF_8));
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
      if (body.length > 0) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
