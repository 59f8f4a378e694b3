package dev.hapax.standalone.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.messaging.Waiting;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Cuts the power under the real Kafka and RocksDB of a cluster, in the middle of writes. bin/soak
 * power runs the long form.
 */
@Tag("cluster")
class PowerCutIT {
  private static final int ROUNDS = Integer.getInteger("hapax.rounds", 2);
  private static final String BROKERS = "broker.*";
  private static final String STORES = "(catalog|dedup).*";

  private final Random random = new Random(Long.getLong("hapax.seed", 1));
  private TestCluster cluster;

  @Test
  void whatWasAcknowledgedSurvivesAPowerCutOfAllBrokers() throws IOException {
    Path home = TestCluster.emptyHome("power-cut");
    try (var ofBrokers = new VolatileDisk(home.resolve("brokers"));
        var ofStores = new VolatileDisk(home.resolve("stores"));
        var started = new TestCluster(home.resolve("cluster"))) {
      cluster = started;
      keepOn(ofBrokers, BROKERS);
      keepOn(ofStores, STORES);
      cluster.start();
      List<String> tenants = cluster.newTenantOnEachPartition();

      List<Writers.Outcome> all = new ArrayList<>();
      long lostBytes = 0;
      for (int round = 1; round <= ROUNDS; round++) {
        var writers = new Writers(cluster, tenants);
        await().atMost(Server.PATIENCE).until(() -> writers.haveWritten(tenants, 5));
        if (round % 5 == 0) {
          cluster.admin("POST", "gc", "{'graceSeconds':0}");
        }
        Waiting.pause(Duration.ofMillis(random.nextInt(2000)), "the cut");

        // In every other round the services live through the brokers' absence.
        boolean cutsStores = round % 2 == 1;
        List<ClusterProcess> victims = members(cutsStores ? BROKERS + "|" + STORES : BROKERS);
        victims.forEach(it -> ProcessHandle.of(it.pid()).ifPresent(ProcessHandle::destroyForcibly));
        writers.stop();
        victims.forEach(ClusterProcess::close);
        lostBytes += ofBrokers.losePower(random) + (cutsStores ? ofStores.losePower(random) : 0);

        long cutAt = System.nanoTime();
        victims.forEach(ClusterProcess::start);
        victims.forEach(ClusterProcess::awaitReady);
        List<Writers.Outcome> acknowledged = writers.acknowledged();
        Writers.verify(cluster, acknowledged);
        all.addAll(acknowledged);
        System.out.printf(
            "Cut %d: %d acknowledged requests held, %d s after it%n",
            round, acknowledged.size(), Duration.ofNanos(System.nanoTime() - cutAt).toSeconds());
      }
      assertThat(lostBytes).as("unsynced bytes that the cuts dropped").isPositive();

      // RocksDB could hide a write that Kafka has lost.
      members(STORES).forEach(ClusterProcess::close);
      for (ClusterProcess member : members(STORES)) {
        Folders.delete(ofStores.mountPoint.resolve(member.name()));
        Files.createDirectory(ofStores.mountPoint.resolve(member.name()));
        member.start();
      }
      members(STORES).forEach(ClusterProcess::awaitReady);
      cluster.job("gc", "{'graceSeconds':0}");
      assertThat(cluster.job("scrub", "").required("damaged")).isEmpty();
      Writers.verify(cluster, all);
      System.out.printf(
          "All %d held through %d cuts, which dropped %d bytes%n", all.size(), ROUNDS, lostBytes);
    }
  }

  private void keepOn(VolatileDisk disk, String names) throws IOException {
    for (ClusterProcess member : members(names)) {
      Files.createSymbolicLink(
          cluster.folder.root().resolve(member.name()),
          Files.createDirectory(disk.mountPoint.resolve(member.name())));
    }
  }

  private List<ClusterProcess> members(String names) {
    return cluster.processes.members().stream().filter(it -> it.name().matches(names)).toList();
  }
}
