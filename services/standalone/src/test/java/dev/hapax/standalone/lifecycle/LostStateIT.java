package dev.hapax.standalone.lifecycle;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Starts are slow, so each one finds several stores damaged, each in another way. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Slow
class LostStateIT {
  private static final byte[] LARGE = Content.random(1, 12 * MIB);
  private static final Map<String, byte[]> ACKNOWLEDGED = new TreeMap<>();

  private static Server server;
  private static Tenant tenant;

  @BeforeAll
  static void start(@TempDir Path home) throws IOException {
    server = new Server(home).start();
    tenant = server.admin().newTenant();
    put("large", LARGE);
    // These live in the catalog, where they fill many blocks.
    for (int number = 0; number < 30; number++) {
      put("tiny-" + number, Content.random(100 + number, 3 * KIB));
    }
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  @Order(1)
  void storesDamagedAfterACleanStopAreRebuilt() throws IOException {
    server.stop();
    Path catalogTable = largest(state("hapax.catalog"), ".sst");
    // These two open well. A listing meets the first, and an offer the second.
    flipMiddleByte(catalogTable);
    flipMiddleByte(largest(shard(0), ".sst"));
    cutInHalf(largest(shard(1), ".sst"));
    Files.writeString(largest(shard(2), "CURRENT"), "garbage");
    // These need no rebuild, and neither do the other catalog partitions.
    copy(shard(3), server.data().resolveSibling("older"));
    Files.writeString(shard(3).resolve(".checkpoint"), "garbage");
    Files.writeString(largest(shard(3), "OPTIONS"), "garbage");
    Files.writeString(state("hapax.dedup/kafka-streams-process-metadata"), "garbage");
    server.start();

    assertNothingIsLost();
    String catalogTask = state("hapax.catalog").relativize(catalogTable).getName(0).toString();
    assertRebuiltOnce(
        "hapax.catalog partition " + catalogTask.substring("0_".length()),
        "hapax.dedup partition 0",
        "hapax.dedup partition 1",
        "hapax.dedup partition 2");
  }

  @Test
  @Order(2)
  void storesLostOrReplacedAfterAKillAreRebuilt() throws IOException {
    put("later", Content.random(2, 2 * MIB));
    tenant.delete("tiny-0").expect(204);
    ACKNOWLEDGED.remove("tiny-0");
    server.kill();
    Path older = server.data().resolveSibling("older");
    Folders.delete(state("hapax.catalog"));
    Folders.delete(shard(0));
    Files.write(largest(shard(1), "MANIFEST"), Content.random(3, 200));
    // Its own older copy only needs the changelog's tail. Another shard's must go.
    for (Path replaced : List.of(shard(2), shard(3))) {
      Folders.delete(replaced);
      copy(older, replaced);
    }
    server.start();

    assertNothingIsLost();
    assertRebuiltOnce("hapax.dedup partition 1", "hapax.dedup partition 2");
  }

  private static void assertNothingIsLost() {
    assertThat(tenant.keys("")).containsExactlyElementsOf(ACKNOWLEDGED.keySet());
    Admin admin = server.admin();
    long before = admin.stat("storedBytes");
    put("again", LARGE);
    assertThat(admin.stat("storedBytes") - before).isLessThan(LARGE.length / 100);
    ACKNOWLEDGED.forEach(tenant::assertHolds);
  }

  private static void assertRebuiltOnce(String... stores) throws IOException {
    assertThat(server.output().lines().filter(line -> line.matches(".* (WARN|ERROR) .*")))
        .map(line -> line.replaceAll(".* state of (.*) is unusable and is rebuilt .*", "$1"))
        .containsExactlyInAnyOrder(stores);
  }

  private static void put(String key, byte[] content) {
    tenant.put(key, content).expect(ACKNOWLEDGED.containsKey(key) ? 200 : 201);
    ACKNOWLEDGED.put(key, content);
  }

  private static Path state(String path) {
    return server.data().resolve("state").resolve(path);
  }

  private static Path shard(int number) {
    return state("hapax.dedup/0_" + number);
  }

  private static Path largest(Path folder, String namePart) throws IOException {
    return Folders.files(folder).stream()
        .filter(file -> file.getFileName().toString().contains(namePart))
        .max(Comparator.comparingLong(file -> file.toFile().length()))
        .orElseThrow();
  }

  private static void flipMiddleByte(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.write(file, bytes);
  }

  private static void cutInHalf(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
  }

  private static void copy(Path from, Path to) throws IOException {
    for (Path file : Folders.files(from)) {
      Path target = to.resolve(from.relativize(file));
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
  }
}
