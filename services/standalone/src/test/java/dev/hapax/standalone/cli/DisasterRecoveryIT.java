package dev.hapax.standalone.cli;

import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.SdkSettings.assertFails;
import static dev.hapax.standalone.fixture.SdkSettings.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Relay;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The runbook from end to end, and on the way the admin commands that would disturb other tests.
 */
@Slow
final class DisasterRecoveryIT {
  private static final byte[] LARGE = random(1, 2 * MIB + 100);
  private static final byte[] LATE = random(2, MIB);
  private static final byte[] TINY = random(3, 100);
  private static final List<String> BUCKETS =
      Arrays.stream(BucketMode.values()).map(BucketMode::toString).toList();
  private static final Pattern WAITING =
      Pattern.compile("Waiting for the catalog to be restored.* HAPAX_URL=(\\S+) ");

  @TempDir Path home;
  private Server server;
  private Relay relay;
  private Cli cli;

  @AfterEach
  void stop() throws IOException {
    server.close();
    if (relay != null) {
      relay.close();
    }
  }

  @Test
  void theBlobStoreAndTwoSharesBringEverythingBack() throws Exception {
    server = new Server(home);
    server.start();
    // It keeps the address, and so the clients' pins, across the restart.
    relay = new Relay(server);
    cli = new Cli(home.resolve("operator"), server, "none");
    List<Tenant> tenants = List.of(newTenant("ann"), newTenant("bob"));
    Tenant removed = newTenant("gone");
    tenants.forEach(this::writeEarly);
    writeEarly(removed);
    removeAndRotate();
    tenants.forEach(this::writeLate);
    assertThat(server.stop()).isIn(0, 143);

    loseAllButTheBlobs();
    assertThat(server.refusedStart()).contains("--restore", "hapax admin restore");
    restore();

    tenants.forEach(this::assertReadsBack);
    removed.call("GET", "/v1/buckets").expect(401);

    cli.run(4, "admin gc");
    assertThat(cli.errors()).contains("hapax admin collection on");
    assertThat(cli.run(0, "admin collection on")).isEqualTo("collection is on\n");
    assertOldContentDeduplicates(tenants.getFirst());
    cli.run(0, "admin gc --grace 0 --max-garbage 0 --rate 0");
    cli.run(0, "admin reencrypt default --grace 0 --rate 0");
    tenants.forEach(this::assertReadsBack);
    assertScrubNamesDamage(tenants.getLast());
  }

  @Test
  void aKeyThatWasRevokedAfterTheCheckpointStaysRevoked() throws Exception {
    server = new Server(home);
    server.start();
    Tenant owner = newTenant("ann");
    JsonNode stolen = owner.call("POST", "/v1/keys", "{}").expect(201).json();
    server.admin().job("checkpoints", "");
    owner.call("DELETE", "/v1/keys/" + stolen.required("accessKeyId").stringValue()).expect(204);
    server.kill();

    loseAllButTheBlobs();
    server.startWithoutKey("--restore");
    new Cli(home.resolve("operator"), server, "none")
        .run(0, "admin restore ../shares/share-1.key ../shares/share-2.key");
    server.awaitReady();

    new Tenant(server, stolen.required("token").stringValue()).call("GET", "/v1/keys").expect(401);
    assertThat(owner.call("GET", "/v1/keys").expect(200).json().required("keys")).hasSize(1);
  }

  private void removeAndRotate() throws Exception {
    cli.run(0, "admin tenant remove gone --yes");
    assertThat(cli.run(0, "admin gc --grace 0 --abandoned 1h --rate 0")).contains("(gc): done");
    assertThat(cli.run(0, "admin rotate-root")).contains("keysRewrapped");
    cli.run(0, "admin zone rotate-key default");
    cli.run(0, "admin tenant rotate-key ann");
  }

  private void loseAllButTheBlobs() throws IOException {
    Files.move(server.recovery(), home.resolve("shares"));
    Files.move(server.data().resolve("blobs"), home.resolve("blobs"));
    Folders.delete(server.data());
    Files.move(home.resolve("blobs"), Files.createDirectory(server.data()).resolve("blobs"));
  }

  private void restore() throws Exception {
    var start = new FutureTask<>(() -> server.start("--restore"));
    Thread.ofVirtual().start(start);
    await()
        .atMost(Server.PATIENCE)
        .until(() -> start.isDone() || WAITING.matcher(server.output()).find());
    Matcher waiting = WAITING.matcher(server.output());
    assertThat(waiting.find()).as("waiting, after printing: %s", server.output()).isTrue();
    cli = new Cli(home.resolve("operator"), server, "none");
    cli.variables.put("HAPAX_URL", waiting.group(1));
    cli.run(4, "admin restore ../shares/share-1.key");
    assertThat(cli.errors()).contains("more shares needed: 1");
    assertThat(cli.run(0, "admin restore ../shares/share-3.key"))
        .contains("complete up to 20", "objects: 30", "hapax admin collection on");
    assertThat(cli.errors()).doesNotContain("warning");
    start.get();
  }

  private void assertOldContentDeduplicates(Tenant tenant) {
    long before = server.admin().settledBytes();
    try (HapaxClient hapax = clientOf(tenant)) {
      hapax.put("sealed", "again", Content.ofBytes(LATE), PutOptions.NONE);
    }
    assertThat(server.admin().settledBytes() - before).isLessThan(LATE.length / 10);
  }

  private void assertScrubNamesDamage(Tenant tenant) throws Exception {
    cli.run(0, "admin scrub --rate 0");
    tenant.call("PUT", Tenant.BUCKET).expect(201);
    for (Path container :
        server.containersWrittenBy(() -> tenant.put("red\033[31m", random(4, MIB)).expect(201))) {
      Files.delete(container);
    }
    tenant.assertUnreadable("red\033[31m", random(4, MIB));
    assertThat(cli.run(1, "admin damaged"))
        .contains(
            "damaged  bob  files/red",
            "Put containers/",
            "upload the same content into an empty bucket");
    assertThat(cli.errors()).contains("damaged blobs: containers/");
    assertThat(cli.run(1, "admin scrub --rate 0").lines().filter(it -> it.startsWith("damaged ")))
        .containsExactly("damaged  bob  files/red\\u001b[31m");

    String job =
        JsonMapper.shared()
            .readTree(cli.run(0, "admin scrub --rate 64K --no-wait --json"))
            .required("id")
            .toString();
    cli.run(0, "admin cancel " + job);
    assertThat(cli.run(0, "admin jobs " + job)).contains("failed: it was cancelled");
  }

  private void writeEarly(Tenant tenant) {
    try (HapaxClient hapax = clientOf(tenant)) {
      Path file = Files.write(home.resolve("large"), LARGE);
      for (BucketMode mode : BucketMode.values()) {
        String bucket = mode.toString();
        hapax.createBucket(bucket, mode);
        hapax.put(bucket, "tiny", Content.ofBytes(TINY), PutOptions.NONE);
        hapax.putFile(bucket, "parts", file, PutOptions.NONE.withMetadata("colour", "red"));
        hapax.put(bucket, "source", Content.ofBytes(LARGE), PutOptions.NONE);
        hapax.copy(bucket, "source", bucket, "copy", CopyOptions.NONE);
        hapax.delete(bucket, "source");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeLate(Tenant tenant) {
    try (HapaxClient hapax = clientOf(tenant)) {
      for (String bucket : BUCKETS) {
        hapax.put(bucket, "late", Content.ofBytes(LATE), PutOptions.NONE);
        hapax.copy(bucket, "parts", bucket, "late copy", CopyOptions.NONE);
      }
    }
  }

  private void assertReadsBack(Tenant tenant) {
    try (HapaxClient hapax = clientOf(tenant)) {
      for (String bucket : BUCKETS) {
        Map.of("tiny", TINY, "parts", LARGE, "copy", LARGE, "late", LATE, "late copy", LARGE)
            .forEach((key, bytes) ->
                assertThat(Arrays.mismatch(read(hapax, bucket, key), bytes))
                    .as(bucket + "/" + key)
                    .isEqualTo(-1));
        assertThat(hapax.head(bucket, "late copy").metadata()).containsEntry("colour", "red");
        assertFails("no-such-object", "", () -> hapax.head(bucket, "source"));
      }
    }
  }

  private Tenant newTenant(String name) {
    JsonNode access =
        server
            .admin()
            .call("POST", "/v1/admin/tenants", "{'name':'" + name + "'}")
            .expect(201)
            .json();
    return new Tenant(server, access.required("token").stringValue());
  }

  private HapaxClient clientOf(Tenant tenant) {
    return new HapaxClient(
        SdkSettings.keyed(tenant, home.resolve("client-" + tenant.token().hashCode()))
            .with("HAPAX_URL", relay.url())
            .with("HAPAX_PART_SIZE", "1M"));
  }
}
