package dev.hapax.standalone.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.messaging.Waiting;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Strikes a cluster's processes, and measures how long it takes until everything works again. */
final class Faults {
  enum Kind {
    KILL,
    FREEZE,
    CUT_OFF
  }

  /**
   * From the fault, and from its end, to the end of the first round of requests in which all
   * succeeded.
   */
  record Outcome(Kind kind, String node, Duration afterFault, Duration afterHealing) {}

  /** Past Kafka's sessions and transactions, which take up to 10 s. */
  private static final Duration SHORTEST_FAULT = Duration.ofSeconds(15);

  private static final Duration ATTEMPT = Duration.ofSeconds(20);

  /** More would only slow each other down. */
  private static final int ROUNDS_AT_ONCE = 3;

  private final TestCluster cluster;
  private final List<String> tokens;
  private final AtomicInteger rounds = new AtomicInteger();

  /** There must be a tenant on each catalog partition. */
  Faults(TestCluster cluster, List<String> tokens) {
    this.cluster = cluster;
    this.tokens = tokens;
  }

  Outcome strike(Kind kind, String service) {
    ClusterProcess victim = cluster.processes.member(busiestOf(service));
    long began = System.nanoTime();
    switch (kind) {
      case KILL -> victim.close();
      case FREEZE -> signal("STOP", victim);
      case CUT_OFF -> cluster.cableOf(victim.name()).cut();
    }
    // As a load balancer would, once a node's probes fail.
    List<URI> others =
        cluster.processes.urls().stream()
            .filter(it ->
                !victim.name().startsWith("ingest")
                    || it.getPort() != cluster.folder.port(victim.name()))
            .toList();
    Duration afterFault = timeUntilAllWorks(others);
    Duration left = SHORTEST_FAULT.minusNanos(System.nanoTime() - began);
    if (kind != Kind.KILL && left.isPositive()) {
      Waiting.pause(left, "the time-outs");
    }
    switch (kind) {
      case KILL -> victim.start().awaitReady();
      case FREEZE -> signal("CONT", victim);
      case CUT_OFF -> cluster.cableOf(victim.name()).mend();
    }
    Duration afterHealing = timeUntilAllWorks(cluster.processes.urls());
    cluster.processes.members().forEach(ClusterProcess::awaitReady);
    return new Outcome(kind, victim.name(), afterFault, afterHealing);
  }

  /** Striking an idle standby would prove nothing. */
  private String busiestOf(String service) {
    Comparator<String> byUse =
        switch (service) {
          case "dedup", "catalog" ->
              Comparator.comparingDouble(node -> cluster.metric(node, "hapax_partitions_owned"));
          case "keymgr" -> Comparator.comparingInt(node -> -cluster.folder.port(node));
          default -> Comparator.naturalOrder();
        };
    return cluster.processes.members().stream()
        .map(ClusterProcess::name)
        .filter(it -> it.startsWith(service))
        .max(byUse)
        .orElseThrow();
  }

  /** Rounds overlap, so that one which hangs does not add to the time. */
  private Duration timeUntilAllWorks(List<URI> nodes) {
    long began = System.nanoTime();
    var worked = new CompletableFuture<Duration>();
    var places = new Semaphore(ROUNDS_AT_ONCE);
    while (!worked.isDone()) {
      assertThat(Duration.ofNanos(System.nanoTime() - began))
          .as("time without service")
          .isLessThan(Server.PATIENCE);
      Thread.ofVirtual()
          .start(() -> {
            if (!places.tryAcquire()) {
              return;
            }
            try {
              if (Concurrently.run(nodes.size(), it -> allWorksAt(nodes.get(it))).stream()
                  .allMatch(it -> it)) {
                worked.complete(Duration.ofNanos(System.nanoTime() - began));
              }
            } catch (AssertionError wrongAnswer) {
              worked.completeExceptionally(wrongAnswer);
            } finally {
              places.release();
            }
          });
      var _ = worked.copy().completeOnTimeout(Duration.ZERO, 3, TimeUnit.SECONDS).join();
    }
    return worked.join();
  }

  /** Takes keymgr, every catalog partition, every shard and the blob store. */
  private boolean allWorksAt(URI node) {
    int round = rounds.incrementAndGet();
    String path = "/v1/buckets/files/objects/probe-" + round;
    byte[] content = Content.random(round, 300 * Content.KIB);
    return Concurrently.run(
            tokens.size() + 1,
            it ->
                it == tokens.size()
                    ? cluster
                        .attempt(
                            node,
                            ATTEMPT,
                            cluster.adminToken(),
                            "POST",
                            "/v1/admin/zones",
                            ("{\"name\":\"probe-" + round + "\"}").getBytes(UTF_8))
                        .map(made -> made.expect(201))
                    : cluster
                        .attempt(node, ATTEMPT, tokens.get(it), "PUT", path, content)
                        .map(put -> put.expect(201))
                        .flatMap(_ ->
                            cluster.attempt(
                                node, ATTEMPT, tokens.get(it), "GET", path, new byte[0]))
                        .map(read -> read.expect(200).expectBody(content)))
        .stream()
        .allMatch(Optional::isPresent);
  }

  private static void signal(String name, ClusterProcess member) {
    try {
      assertThat(
              new ProcessBuilder("sh", "-c", "kill -" + name + " " + member.pid())
                  .start()
                  .onExit()
                  .join()
                  .exitValue())
          .isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
