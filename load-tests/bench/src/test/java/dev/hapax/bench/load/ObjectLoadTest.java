package dev.hapax.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ObjectLoadTest {
  private final Map<String, byte[]> stored = new ConcurrentHashMap<>();
  private final Set<InetSocketAddress> clients = ConcurrentHashMap.newKeySet();
  private HttpServer server;
  private ObjectLoad load;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/key-{}";
    load = new ObjectLoad(url, "token", 1, 12, 16_384, 4);
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void storesDistinctObjectsOverKeptConnectionsAndReadsThemBack() throws Exception {
    load.put();
    assertThat(stored.values().stream().map(ByteBuffer::wrap).distinct()).hasSize(12);
    assertThat(clients).hasSizeLessThanOrEqualTo(4);
    load.get();
  }

  @Test
  void noticesAChangedByte() throws Exception {
    load.put();
    stored.get("/key-5")[16_383] ^= 1;
    assertThatIOException().isThrownBy(load::get).withMessage("/key-5 is not what was stored");
  }

  @Test
  void failsOnAnErrorStatus() {
    assertThatIOException().isThrownBy(load::get).withMessageContaining("404");
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      clients.add(exchange.getRemoteAddress());
      String key = exchange.getRequestURI().getPath();
      if (exchange.getRequestMethod().equals("PUT")) {
        stored.put(key, exchange.getRequestBody().readAllBytes());
        exchange.sendResponseHeaders(201, -1);
      } else if (stored.containsKey(key)) {
        exchange.sendResponseHeaders(200, stored.get(key).length);
        exchange.getResponseBody().write(stored.get(key));
      } else {
        exchange.sendResponseHeaders(404, -1);
      }
    }
  }
}
