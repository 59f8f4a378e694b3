package dev.hapax.standalone.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.messaging.Waiting;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Clients that put and delete objects without a pause, and note what was acknowledged. */
final class Writers {
  /** The first lives in the catalog, the second in one segment, and the third is deduplicated. */
  private static final List<Integer> SIZES =
      List.of(Content.KIB, 20 * Content.KIB, 300 * Content.KIB);

  private static final int CLIENTS = 4;
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final AtomicInteger NUMBERS = new AtomicInteger();

  /** An object whose last acknowledged request was a put, or a delete. */
  record Outcome(String token, int number, boolean deleted) {
    String path() {
      return "/v1/buckets/files/objects/" + number;
    }

    byte[] content() {
      return Content.random(number, SIZES.get(number % SIZES.size()));
    }
  }

  private final TestCluster cluster;
  private final Queue<Outcome> acknowledged = new ConcurrentLinkedQueue<>();
  private volatile boolean stopping;

  Writers(TestCluster cluster, List<String> tokens) {
    this.cluster = cluster;
    IntStream.range(0, CLIENTS)
        .forEach(it -> Thread.ofVirtual().start(() -> write(tokens.get(it % tokens.size()))));
  }

  static void verify(TestCluster cluster, List<Outcome> outcomes) {
    outcomes.stream()
        .gather(Gatherers.windowFixed(2 * CLIENTS))
        .forEach(some -> Concurrently.run(some.size(), it -> verify(cluster, some.get(it))));
  }

  private static Reply verify(TestCluster cluster, Outcome outcome) {
    Reply read = cluster.call(outcome.token(), "GET", outcome.path(), new byte[0]);
    assertThat(read.status()).as(outcome.path()).isEqualTo(outcome.deleted() ? 404 : 200);
    return outcome.deleted() ? read : read.expectBody(outcome.content());
  }

  /** Whether each tenant has had so many requests acknowledged. */
  boolean haveWritten(List<String> tokens, int count) {
    return tokens.stream()
        .allMatch(
            token -> acknowledged.stream().filter(it -> it.token().equals(token)).count() >= count);
  }

  /** Starts no more requests. */
  void stop() {
    stopping = true;
  }

  List<Outcome> acknowledged() {
    return new ArrayList<>(acknowledged);
  }

  private void write(String token) {
    while (!stopping) {
      var put = new Outcome(token, NUMBERS.incrementAndGet(), false);
      if (!succeeds(put, "PUT", put.content())) {
        Waiting.pause(Duration.ofMillis(250), "the cluster");
      } else if (put.number() % 5 != 0) {
        acknowledged.add(put);
      } else if (succeeds(put, "DELETE", new byte[0])) {
        acknowledged.add(new Outcome(token, put.number(), true));
      }
    }
  }

  private boolean succeeds(Outcome object, String method, byte[] body) {
    Optional<Reply> reply =
        cluster.attempt(cluster.nextUrl(), PATIENCE, object.token(), method, object.path(), body);
    return reply.filter(it -> it.status() / 100 == 2).isPresent();
  }
}
