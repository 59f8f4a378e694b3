package dev.hapax.standalone.backup;

import static dev.hapax.standalone.backup.Machine.BUCKET;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Two machines edit their trees at random, back them up and forget, while their connections are
 * cut, either end is killed and the server collects. Whatever snapshot is listed comes back as it
 * was.
 */
@EnabledOnOs(OS.LINUX)
class BackupPropertyIT {
  private static final int STEPS = 45;

  @TempDir Path home;
  private Server server;
  private Relay relay;
  private Tenant tenant;
  private Random random;
  private final List<Machine> machines = new ArrayList<>();

  /** What each backup that was begun has seen, by its tag. */
  private final Map<String, String> trees = new HashMap<>();

  /** The tags of those that were acknowledged, and that no forget may have removed. */
  private final Set<String> owed = new HashSet<>();

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Boolean.getBoolean(Slow.PROPERTY) ? 3 : 1)
        .map(it -> Long.getLong("hapax.seed", 0) + it);
  }

  @AfterEach
  void stop() throws IOException {
    machines.forEach(Machine::close);
    server.close();
    relay.close();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyKeptSnapshotComesBack(long seed) throws Exception {
    start(seed);
    for (int step = 1; step <= STEPS; step++) {
      int number = random.nextInt(machines.size());
      if (step % 25 == 0) {
        killServerAmid(number);
      } else if (step % 20 == 0) {
        killBackupProcess(number);
      } else {
        takeStep(number);
      }
      relay.mend();
      assertThat(tagsOf(machines.get(number).list())).as("after step %d", step).containsAll(owed);
      if (step % 15 == 0) {
        assertAllComeBack();
      }
    }

    Machine last = machines.getFirst();
    List<String> ids = last.list().stream().map(SnapshotInfo::id).toList();
    assertThat(ids).isNotEmpty();
    last.backups().forget(ids, new ForgetOptions(false, 0, Duration.ZERO));
    assertThat(last.objects("packs/")).isEmpty();
  }

  private void start(long seed) throws IOException {
    random = new Random(seed);
    server = new Server(home).start("--shards", "2");
    relay = new Relay(server);
    tenant = server.admin().newTenant();
    var first =
        new Machine(
            home.resolve("first"),
            SdkSettings.keyed(tenant, home.resolve("first/config")).with("HAPAX_URL", relay.url()));
    first.client.createBucket(BUCKET);
    machines.addAll(List.of(first, first.other("second")));
  }

  private void takeStep(int number) throws IOException {
    int choice = random.nextInt(10);
    if (choice < 6) {
      cutSometimes(random.nextBoolean() ? 8 * KIB : 600 * KIB);
      backUp(number, editedTree(number));
    } else if (choice < 9) {
      int count = 1 + random.nextInt(3);
      List<SnapshotInfo> before = machines.getFirst().list();
      cutSometimes(random.nextBoolean() ? 8 * KIB : 60 * KIB);
      forget(number, count, random.nextInt(30));
      expectToKeep(count, before);
    } else {
      server.admin().collect();
    }
  }

  /**
   * To the server, that is a client's death at this very byte, or just before it hears an answer.
   */
  private void cutSometimes(int withinBytes) {
    relay.mend();
    long bytes = random.nextInt(withinBytes);
    switch (random.nextInt(4)) {
      case 0 -> relay.cutAfter(bytes);
      case 1 -> relay.loseAnswerWhen(() -> relay.bytesSent() > bytes);
      default -> {}
    }
  }

  /** Returns the tag of its backup. */
  private String editedTree(int number) throws IOException {
    new RandomTree(machines.get(number).home.resolve("src"), random).edit();
    String tag = "backup-" + trees.size();
    trees.put(tag, machines.get(number).describeSource());
    return tag;
  }

  private void backUp(int number, String tag) throws IOException {
    try {
      machines
          .get(number)
          .backUp(BackupOptions.NONE.withHost("host-" + number).withTags(List.of(tag)));
      owed.add(tag);
    } catch (HapaxException e) {
      assertThat(e.code()).as(e.getMessage()).isEqualTo("unavailable");
    }
  }

  private void forget(int number, int count, int maxUnusedPercent) {
    try {
      machines
          .get(number)
          .backups()
          .forget(
              KeepPolicy.ofLast(count),
              SnapshotFilter.ALL,
              new ForgetOptions(false, maxUnusedPercent, Duration.ZERO));
    } catch (HapaxException e) {
      assertThat(e.code()).as(e.getMessage()).isEqualTo("unavailable");
    }
  }

  /** It also counts those that came later, as the snapshot of a client that was cut off may. */
  private void expectToKeep(int count, List<SnapshotInfo> beforeForget) {
    relay.mend();
    Stream.concat(beforeForget.stream(), machines.getFirst().list().stream())
        .distinct()
        .sorted(Comparator.comparing(SnapshotInfo::time).reversed())
        .collect(Collectors.groupingBy(SnapshotInfo::host))
        .values()
        .forEach(newestFirst -> tagsOf(newestFirst).stream().skip(count).forEach(owed::remove));
  }

  private void killServerAmid(int number) throws IOException {
    String tag = editedTree(number);
    List<SnapshotInfo> before = machines.getFirst().list();
    int bytes = 2 * KIB + random.nextInt(12 * KIB);
    var hasEnded = new CountDownLatch(2);
    relay.mend();
    Concurrently.run(
        3,
        task -> {
          switch (task) {
            case 0 -> backUp(number, tag);
            case 1 -> forget(1 - number, 2, 0);
            default -> {
              await()
                  .pollInterval(Duration.ofMillis(2))
                  .atMost(Server.PATIENCE)
                  .until(() -> relay.bytesSent() > bytes || hasEnded.getCount() == 0);
              server.kill();
            }
          }
          hasEnded.countDown();
          return true;
        });
    server.start("--shards", "2");
    expectToKeep(2, before);
  }

  private void killBackupProcess(int number) throws IOException {
    Machine machine = machines.get(number);
    var cli = new Cli(machine.home, server, machine.settings.get("HAPAX_TOKEN").orElseThrow());
    cli.variables.put("HAPAX_URL", relay.url());
    int bytes = 2 * KIB + random.nextInt(8 * KIB);
    Process process =
        cli.start(
            "backup create %s src --as / --host host-%d --tag %s"
                .formatted(BUCKET, number, editedTree(number)),
            "killed");
    try {
      relay.mend();
      await()
          .pollInterval(Duration.ofMillis(2))
          .atMost(Server.PATIENCE)
          .until(() -> relay.bytesSent() > bytes || !process.isAlive());
    } finally {
      process.destroyForcibly().onExit().join();
    }
  }

  private void assertAllComeBack() throws IOException {
    Machine machine = machines.getFirst();
    for (SnapshotInfo snapshot : machine.list()) {
      Path restored = machine.restore(snapshot);
      assertThat(machine.describe(restored))
          .as("%s", snapshot)
          .isEqualTo(trees.get(snapshot.tags().getFirst()));
      machine.shell.run("rm -r " + restored);
    }
    machine.backups().verify(100, machine.listener);
    assertThat(machine.problems).isEmpty();
  }

  private static List<String> tagsOf(List<SnapshotInfo> snapshots) {
    return snapshots.stream().map(it -> it.tags().getFirst()).toList();
  }
}
