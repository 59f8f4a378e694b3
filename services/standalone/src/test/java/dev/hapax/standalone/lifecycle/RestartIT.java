package dev.hapax.standalone.lifecycle;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The life of one store with one shard. Starts are slow, so each step builds on the ones before.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RestartIT {
  private static final byte[] LARGE = Content.random(1, 20 * MIB);
  private static final List<Integer> SIZES = List.of(100, 50 * KIB, MIB);
  private static final Set<Integer> ACKNOWLEDGED = ConcurrentHashMap.newKeySet();

  private static Server server;
  private static Admin.Zone zone;
  private static Tenant tenant;
  private static Tenant counted;

  @BeforeAll
  static void start(@TempDir Path home) throws IOException {
    server = new Server(home).start("--shards", "1");
    zone = server.admin().newZone();
    tenant = server.admin().newTenant(zone);
    tenant.put("large", LARGE).expect(201);
    tenant.put("replaced", "0123456789").expect(201);
    counted =
        server.admin().newTenant(server.admin().newZone("{'policy':'estimated','threshold':3}"));
    counted.put("large", LARGE).expect(201);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  @Order(1)
  void aKillLosesNothingAcknowledgedAndLeavesNoHalfObject() throws IOException {
    var started = new AtomicInteger();
    try (RawConnection unfinished = tenant.connect().beginPut("replaced", 40 * MIB)) {
      unfinished.send(Content.random(2, 20 * MIB));
      Concurrently.run(7, number -> number == 0 ? killSoon() : uploadUntilKilled(started));
    }
    server.start("--top-k", "0");

    assertAllReadsBack();
    for (int number = 0; number < started.get(); number++) {
      Reply reply = tenant.get("key-" + number);
      if (reply.status() != 404) {
        reply.expect(200).expectBody(content(number));
      }
    }
    assertThat(tenant.usage("objects")).isEqualTo(tenant.keys("").size());
  }

  @Test
  @Order(2)
  void theIndexAloneStillDeduplicates() {
    assertDeduplicates();
    assertThat(server.admin().metric("hapax_dedup_index_hits_total"))
        .isGreaterThanOrEqualTo(LARGE.length / (16 * KIB));
    assertThat(server.admin().stats().required("shards")).hasSize(1);
  }

  @Test
  @Order(2)
  void aPolicysCountersOutlastTheKill() {
    List<Boolean> storedAgain = new ArrayList<>();
    for (int upload = 2; upload <= 4; upload++) {
      long before = server.admin().settledBytes();
      counted.put("large", LARGE).expect(200);
      storedAgain.add(server.admin().settledBytes() - before > LARGE.length / 2);
    }
    assertThat(storedAgain).containsExactly(false, false, true);
    assertThat(server.admin().metric("hapax_dedup_counter_loads_total")).isEqualTo(1);
  }

  @Test
  @Order(3)
  void sigtermStopsItWithoutAWord() throws IOException {
    assertThat(server.stop()).isIn(0, 128 + 15);
    assertThat(server.output()).isEqualTo(server.greeting());
    assertThat(Files.readString(server.data().resolve("logs/hapax.log")))
        .contains("shut down completed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keys", "kafka", "blobs"})
  @Order(4)
  void aMissingFolderIsRefusedAndNotMadeAnew(String name) throws IOException {
    Path folder = server.data().resolve(name);
    Path away = Files.move(folder, folder.resolveSibling("away"));
    try {
      assertThat(server.refusedStart())
          .hasLineCount(1)
          .contains(folder.toString())
          .containsAnyOf("is missing", "is empty");
      assertThat(Folders.files(folder)).isEmpty();
    } finally {
      Folders.delete(folder);
      Files.move(away, folder);
    }
  }

  @Test
  @Order(5)
  void anotherShardCountIsRefused() throws IOException {
    assertThat(server.refusedStart("--shards", "2"))
        .hasLineCount(1)
        .contains("made with 1 shard", "--shards");
  }

  @Test
  @Order(6)
  void aDeletedTenantEnvComesBack() throws IOException {
    Files.delete(server.data().resolve("tenant.env"));
    server.start();

    assertAllReadsBack();
    new Client(server, server.variable("tenant.env", "HAPAX_TOKEN"))
        .call("GET", "/v1/usage")
        .expect(200);
    assertThat(server.variable("tenant.env", "HAPAX_URL")).isEqualTo(server.url().toString());
  }

  /** Losing that role halfway through a commit is what makes Kafka skip the commit's markers. */
  @Test
  @Order(7)
  void aRestartedBrokerNeverCoordinatesOnItsOldRegistration() throws IOException {
    server.kill();
    Path log = server.data().resolve("logs/hapax.log");
    Files.delete(log);
    server.start();
    assertThat(Files.readAllLines(log))
        .filteredOn(line -> line.contains("Elected as the txn coordinator"))
        .hasSize(1);
  }

  private static boolean killSoon() {
    await().atMost(Server.PATIENCE).until(() -> ACKNOWLEDGED.size() >= 40);
    server.kill();
    return true;
  }

  private static boolean uploadUntilKilled(AtomicInteger started) {
    try {
      while (true) {
        int number = started.getAndIncrement();
        tenant.put("key-" + number, content(number)).expect(201);
        ACKNOWLEDGED.add(number);
      }
    } catch (UncheckedIOException killed) {
      return true;
    }
  }

  private static void assertAllReadsBack() {
    ACKNOWLEDGED.forEach(number -> tenant.assertHolds("key-" + number, content(number)));
    tenant.assertHolds("large", LARGE);
    tenant.assertHolds("replaced", "0123456789");
  }

  private static void assertDeduplicates() {
    Admin admin = server.admin();
    // Segments that a kill left in Kafka are stored before this one, and so are not counted below.
    tenant.put("barrier", new byte[50 * KIB]);
    long before = admin.settledBytes();
    Tenant second = admin.newTenant(zone);
    second.put("copy", LARGE).expect(201);
    second.assertHolds("copy", LARGE);
    assertThat(admin.settledBytes() - before).isLessThan(LARGE.length / 100);
  }

  private static byte[] content(int number) {
    return Content.random(1000L + number, SIZES.get(number % SIZES.size()));
  }
}
