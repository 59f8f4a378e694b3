package dev.hapax.standalone.volume;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.hapax.nbd.client.NbdClient;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random requests over NBD beside a byte array, while either end is killed and collection runs.
 * {@code -Dhapax.volume.rounds=N} runs longer.
 */
@Slow
class VolumeCrashIT {
  private static final int ROUNDS = Integer.getInteger("hapax.volume.rounds", 3);
  private static final int BLOCK = 4096;

  /** Larger than the cache. */
  private static final int SIZE = 12 * MIB;

  @TempDir Path home;

  private final Random random = new Random(Long.getLong("hapax.volume.seed", 1));
  private final byte[] model = new byte[SIZE];

  /** By block: what it held at the last flush, and after each change since. */
  private final Map<Integer, Set<ByteString>> unflushed = new HashMap<>();

  private final Map<String, byte[]> snapshots = new HashMap<>();

  @Test
  void everyFlushedByteSurvivesAndEveryOtherBlockIsOldOrNew() throws Exception {
    try (Server server = new Server(home).start("--shards", "2");
        var relay = new Relay(server)) {
      Tenant tenant = server.admin().newTenant();
      var cli = new Cli(home, server, tenant.token()).withKey();
      cli.variables.put("HAPAX_URL", relay.url());
      cli.run(0, "volume create v --size " + SIZE);
      var cycles = new AtomicInteger();
      Thread collector = Thread.ofVirtual().start(() -> collect(server.admin(), cycles));
      try (var hapax =
          new HapaxClient(
              SdkSettings.of(tenant, home.resolve("config"))
                  .with("HAPAX_URL", relay.url())
                  .with("HAPAX_RETRIES", "8"))) {
        for (int round = 0; round <= ROUNDS; round++) {
          try (Cli.Service served = cli.serve("volume serve v --port 0 --cache 8M");
              NbdClient client = NbdClient.of(served.url())) {
            adoptWhatSurvived(client.read(0, SIZE));
            if (round == ROUNDS) {
              break;
            }
            work(client, 60);
            flush(client);
            hapax.volumes().snapshot("v", "v@" + round);
            snapshots.put("v@" + round, model.clone());
            work(client, 60);
            if (round % 3 == 1) {
              killTheServerDuringAFlush(server, client);
            }
            work(client, 30);
            // It dies with a commit on its way.
            client.send(0, NbdClient.FLUSH, 0, 0, new byte[0]);
            Thread.sleep(random.nextInt(100));
          }
        }
        int before = cycles.get();
        await().atMost(Server.PATIENCE).until(() -> cycles.get() > before);
        snapshots.forEach((name, expected) -> {
          try (Disk snapshot = hapax.volumes().open(name, 8 * MIB, Server.PATIENCE)) {
            ByteBuffer bytes = ByteBuffer.allocate(SIZE);
            snapshot.read(0, bytes);
            assertThat(Arrays.mismatch(bytes.array(), expected)).as(name).isEqualTo(-1);
          }
        });
      } finally {
        collector.interrupt();
      }
      assertThat(cycles).hasValueGreaterThan(1);
    }
  }

  private void work(NbdClient client, int steps) throws IOException {
    for (int step = 0; step < steps; step++) {
      int length = 1 + random.nextInt(1 << (9 + random.nextInt(12)));
      int at = random.nextInt(SIZE - length);
      switch (random.nextInt(12)) {
        case 0 -> flush(client);
        case 1, 2 -> {
          assertThat(
                  client.request(
                      random.nextBoolean() ? NbdClient.TRIM : NbdClient.WRITE_ZEROES, at, length))
              .isZero();
          change(at, new byte[length]);
        }
        case 3, 4, 5 ->
            assertThat(Arrays.mismatch(client.read(at, length), 0, length, model, at, at + length))
                .isEqualTo(-1);
        default -> {
          // Few seeds, and often whole blocks, so that writes revive what collection is about to
          // take.
          int from = random.nextBoolean() ? at / BLOCK * BLOCK : at;
          byte[] bytes = random(random.nextInt(8), length);
          assertThat(client.request(0, NbdClient.WRITE, from, length, bytes)).isZero();
          change(from, bytes);
        }
      }
    }
  }

  private void killTheServerDuringAFlush(Server server, NbdClient client) throws Exception {
    var flushing =
        new FutureTask<>(() -> {
          flush(client);
          return true;
        });
    Thread.ofVirtual().start(flushing);
    Thread.sleep(random.nextInt(50));
    server.kill();
    server.start();
    flushing.get();
  }

  private void flush(NbdClient client) throws IOException {
    assertThat(client.request(NbdClient.FLUSH, 0, 0)).isZero();
    unflushed.clear();
  }

  private void change(int at, byte[] bytes) {
    Runnable remember =
        () ->
            IntStream.rangeClosed(at / BLOCK, (at + bytes.length - 1) / BLOCK)
                .forEach(block ->
                    unflushed
                        .computeIfAbsent(block, _ -> new HashSet<>())
                        .add(blockOf(model, block)));
    remember.run();
    System.arraycopy(bytes, 0, model, at, bytes.length);
    remember.run();
  }

  private void adoptWhatSurvived(byte[] found) {
    for (int block = 0; block < SIZE / BLOCK; block++) {
      assertThat(
              unflushed
                  .getOrDefault(block, Set.of(blockOf(model, block)))
                  .contains(blockOf(found, block)))
          .as("block %d", block)
          .isTrue();
    }
    System.arraycopy(found, 0, model, 0, SIZE);
    unflushed.clear();
  }

  private static ByteString blockOf(byte[] bytes, int block) {
    return ByteString.copyFrom(bytes, block * BLOCK, BLOCK);
  }

  private static void collect(Admin admin, AtomicInteger cycles) {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        admin.collect();
        cycles.incrementAndGet();
      } catch (RuntimeException | AssertionError serverIsAway) {
        LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      }
    }
  }
}
