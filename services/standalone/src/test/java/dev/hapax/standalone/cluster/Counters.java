package dev.hapax.standalone.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.messaging.Waiting;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Clients that race to raise counters, each through one ingest node, and record what they see. */
final class Counters implements AutoCloseable {
  private static final String PATH = "/v1/buckets/files/objects/counter";
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  final History history = new History();

  private final TestCluster cluster;
  private final List<String> tokens;
  private final List<Future<?>> clients = new ArrayList<>();
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private volatile boolean stopping;

  /** One counter for each tenant. */
  Counters(TestCluster cluster, List<String> tokens) {
    this.cluster = cluster;
    this.tokens = tokens;
    for (String token : tokens) {
      cluster.call(token, "PUT", PATH, "0 first".getBytes(UTF_8));
      cluster
          .processes
          .urls()
          .forEach(node -> clients.add(threads.submit(() -> race(node, token))));
    }
  }

  /** Ends with a read of each, which shows a write that was lost at the last moment. */
  void finish() throws ExecutionException, InterruptedException {
    stopping = true;
    for (Future<?> client : clients) {
      client.get();
    }
    tokens.forEach(token ->
        record(
            token,
            System.nanoTime(),
            cluster.call(token, "GET", PATH, new byte[0]).expect(200).text()));
  }

  private void race(URI node, String token) {
    while (!stopping) {
      long began = System.nanoTime();
      cluster
          .attempt(node, PATIENCE, token, "GET", PATH, new byte[0])
          .ifPresent(read ->
              raise(
                  node, token, record(token, began, read.expect(200).text()), read.header("ETag")));
      Waiting.pause(Duration.ofSeconds(1), "the next round");
    }
  }

  /** A write without an answer may have happened or not, and is not recorded. */
  private void raise(URI node, String token, long number, String etag) {
    String value = (number + 1) + " " + UUID.randomUUID();
    long began = System.nanoTime();
    cluster
        .attempt(node, PATIENCE, token, "PUT", PATH, value.getBytes(UTF_8), "If-Match", etag)
        .filter(it -> it.status() != 412)
        .ifPresent(reply -> {
          reply.expect(200);
          record(token, began, value);
        });
  }

  private long record(String token, long began, String value) {
    String[] parts = value.split(" ", 2);
    long number = Long.parseLong(parts[0]);
    history.add(
        new History.Sighting(
            "tenant " + tokens.indexOf(token), began, System.nanoTime(), number, parts[1]));
    return number;
  }

  @Override
  public void close() {
    stopping = true;
    threads.shutdownNow();
  }
}
