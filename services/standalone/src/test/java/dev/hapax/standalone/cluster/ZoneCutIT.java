package dev.hapax.standalone.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hapax.host.log.Logs;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Cuts off a zone that holds an ingest node, the owner of a catalog partition, and the leader of
 * that partition's command log. None of the three learns that it has been replaced.
 */
@Tag("cluster")
class ZoneCutIT {
  private static final String PATH = "/v1/buckets/files/objects/key";
  private static final int BROKER = 3;
  private static final List<String> REMOTE = List.of("broker-3", "catalog-2", "ingest-2");

  /** The test runs as {@link #main}, in namespaces that it may change without being root. */
  @Test
  void aZoneThatIsCutOffNeverAnswersFromOldState() throws Exception {
    Path home = TestCluster.emptyHome("zone-cut");
    assumeTrue(
        new Shell(home).run("unshare -rn true || echo none").isEmpty(),
        "SKIPPED: there are no user namespaces");
    Path printed = home.resolve("output.txt");
    Process test =
        new ProcessBuilder(
                "unshare",
                "--map-root-user",
                "--net",
                "--pid",
                "--mount-proc",
                "--kill-child",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName(),
                home.toString())
            .redirectErrorStream(true)
            .redirectOutput(printed.toFile())
            .start();
    try {
      await().atMost(Server.PATIENCE.multipliedBy(5)).until(() -> !test.isAlive());
    } finally {
      test.destroyForcibly();
    }
    assertThat(test.exitValue()).as(Files.readString(printed)).isZero();
  }

  public static void main(String[] arguments) throws Exception {
    Logs.toStandardOutput("warn", "text", Map.of());
    Path home = Path.of(arguments[0]);
    new Shell(home).run("ip link set lo up");
    try (var cluster = new TestCluster(home.resolve("cluster"));
        var zones = new Zones(home, remotePorts(cluster))) {
      REMOTE.forEach(it -> cluster.processes.member(it).runUnder(zones.remote.launcher()));
      cluster.start();
      String token = cluster.newTenantOnEachPartition().get(leadAndOwnRemotely(cluster));
      cluster.call(token, "PUT", PATH, "old".getBytes(UTF_8));
      await()
          .atMost(Server.PATIENCE)
          .until(() -> readRemotely(cluster, zones, token).equals("old"));

      zones.cut();
      await()
          .atMost(Server.PATIENCE)
          .until(() ->
              cluster
                  .attempt(
                      cluster.processes.urls().getFirst(),
                      Duration.ofSeconds(10),
                      token,
                      "PUT",
                      PATH,
                      "new".getBytes(UTF_8))
                  .filter(it -> it.status() == 200)
                  .isPresent());
      assertThat(readRemotely(cluster, zones, token)).as("a read in the cut-off zone").isEmpty();

      zones.join();
      assertThat(
              await()
                  .atMost(Server.PATIENCE)
                  .until(() -> readRemotely(cluster, zones, token), it -> !it.isEmpty()))
          .isEqualTo("new");
    }
  }

  private static List<Integer> remotePorts(TestCluster cluster) {
    return Stream.concat(
            REMOTE.stream(),
            Stream.of("controller-3", "catalog-2-ops", "ingest-2-ops", "ingest-2-s3"))
        .map(cluster.folder::port)
        .toList();
  }

  /** Finds a partition that the remote catalog node owns, and has the remote broker lead it. */
  private static int leadAndOwnRemotely(TestCluster cluster) {
    try (Admin admin = cluster.kafkaAdmin()) {
      TopicPartition log =
          await()
              .atMost(Server.PATIENCE)
              .until(() -> ownedRemotely(admin), Optional::isPresent)
              .orElseThrow();
      await()
          .atMost(Server.PATIENCE)
          .ignoreExceptions()
          .until(() -> {
            admin
                .alterPartitionReassignments(
                    Map.of(log, Optional.of(new NewPartitionReassignment(List.of(BROKER, 1, 2)))))
                .all()
                .get();
            admin.electLeaders(ElectionType.PREFERRED, Set.of(log)).partitions().get();
            return admin
                    .describeTopics(List.of(log.topic()))
                    .allTopicNames()
                    .get()
                    .get(log.topic())
                    .partitions()
                    .get(log.partition())
                    .leader()
                    .id()
                == BROKER;
          });
      return log.partition();
    }
  }

  private static Optional<TopicPartition> ownedRemotely(Admin admin)
      throws ExecutionException, InterruptedException {
    return admin.describeConsumerGroups(List.of("hapax.catalog")).all().get().values().stream()
        .flatMap(group -> group.members().stream())
        .filter(it -> it.groupInstanceId().orElseThrow().startsWith("catalog-2"))
        .flatMap(it -> it.assignment().topicPartitions().stream())
        .findFirst();
  }

  /** Empty if there is no answer, or an error. */
  private static String readRemotely(TestCluster cluster, Zones zones, String token)
      throws IOException {
    return zones.remote.run(
        "curl -sf --noproxy '*' -m 10 --cacert '%s' -H 'Authorization: Bearer %s' %s%s || true"
            .formatted(
                cluster.folder.authority(), token, cluster.processes.urls().getLast(), PATH));
  }
}
