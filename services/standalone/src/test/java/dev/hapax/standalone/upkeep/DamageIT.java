package dev.hapax.standalone.upkeep;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@ExtendWith(UpkeepServer.class)
class DamageIT {
  private static final byte[] X = Content.random(1, 4 * MIB);

  @Test
  void aScrubNamesTheObjectsOfAFlippedByteAndAnUploadHealsThemForEveryTenant(
      UpkeepServer.Store store) throws IOException {
    Tenant first = store.newTenant();
    Tenant second = store.newTenant();
    Path container =
        largest(store.server().containersWrittenBy(() -> first.put("x", X).expect(201)));
    second.put("é/\"x\"", X).expect(201);
    second.put("sound", Content.random(2, MIB)).expect(201);
    assertThat(store.admin().scrub()).isEmpty();

    flip(container, 1000);
    assertThat(store.admin().scrub())
        .containsExactlyInAnyOrder(
            Admin.nameOf(first) + "/files/x", Admin.nameOf(second) + "/files/é/\"x\"");
    first.assertUnreadable("x", X);
    store.admin().collect();

    store.newTenant().put("again", X).expect(201);
    first.assertHolds("x", X);
    second.assertHolds("é/\"x\"", X);
    assertThat(store.admin().scrub()).isEmpty();
    assertThat(store.admin().call("GET", "/v1/admin/damaged").json().required("damaged")).isEmpty();
  }

  @Test
  void aFailedReadIsEnoughAndTheHealingNeedsNoReader(UpkeepServer.Store store) throws IOException {
    Tenant tenant = store.newTenant();
    Path container =
        largest(store.server().containersWrittenBy(() -> tenant.put("x", X).expect(201)));
    Files.delete(container);
    tenant.assertUnreadable("x", X);
    assertThat(store.admin().stat("damagedSegments")).isPositive();
    JsonNode found = damaged(store);
    assertThat(found.required("blobs").valueStream().map(JsonNode::stringValue))
        .containsExactly(blobName(store, container));
    assertThat(found.required("damaged"))
        .filteredOn(it -> it.required("tenant").stringValue().equals(Admin.nameOf(tenant)))
        .singleElement()
        .satisfies(it -> {
          assertThat(it.required("key").stringValue()).isEqualTo("x");
          assertThat(it.required("remedy").stringValue())
              .contains(blobName(store, container), "upload the same content into an empty bucket");
        });
    tenant.put("again", X).expect(201);
    await()
        .atMost(Server.PATIENCE)
        .pollInterval(Duration.ofMillis(500))
        .until(() -> store.admin().stat("damagedSegments") == 0);
    tenant.assertHolds("x", X);
  }

  @Test
  @Slow
  void aContainerThatComesBackAfterAPartialRepairIsStillUsed(UpkeepServer.Store store)
      throws IOException {
    Tenant tenant = store.newTenant();
    Map<Path, byte[]> backups = new HashMap<>();
    for (Path container :
        store.server().containersWrittenBy(() -> tenant.put("x", X).expect(201))) {
      backups.put(container, Files.readAllBytes(container));
      Files.delete(container);
    }
    assertThat(store.admin().scrub()).hasSize(1);
    tenant.put("start", Arrays.copyOf(X, MIB / 2)).expect(201);
    // The background task may rebuild the segments first, so the cycle's figure proves nothing.
    store.admin().collect();
    tenant.get("x", "Range", "bytes=0-99999").expect(206).expectBody(Arrays.copyOf(X, 100_000));
    tenant.assertUnreadable("x", X);

    for (Map.Entry<Path, byte[]> backup : backups.entrySet()) {
      Files.createDirectories(backup.getKey().getParent());
      Files.write(backup.getKey(), backup.getValue());
    }
    assertThat(store.admin().scrub()).isEmpty();
    tenant.assertHolds("x", X);
  }

  @Test
  void aDamagedDirectoryIsWrittenAgain(UpkeepServer.Store store) throws IOException {
    Tenant tenant = store.newTenant();
    Path container =
        largest(store.server().containersWrittenBy(() -> tenant.put("x", X).expect(201)));
    flip(container, Files.size(container) - 20);
    assertThat(store.admin().job("scrub", "").at("/figures/damagedDirectories").longValue())
        .isEqualTo(1);
    assertThat(store.admin().job("scrub", "").at("/figures/damagedDirectories").longValue())
        .isZero();
    tenant.assertHolds("x", X);
  }

  @Test
  void aDamagedRecipeUnderALockStopsNoCycleAndKeepsItsChunks(UpkeepServer.Store store)
      throws IOException {
    Tenant tenant = store.newTenant();
    S3 s3 = S3.of(tenant);
    s3.send("PUT", "/locked", "", "x-amz-bucket-object-lock-enabled", "true").expect(200);
    // It is so large that its page does not fit in the catalog.
    byte[] large = Content.random(3, 16 * MIB);
    tenant.put("x", large).expect(201);
    // The same again stores no chunk, so all that it writes is its recipe.
    var version = new AtomicReference<String>();
    Path container =
        largest(
            store
                .server()
                .containersWrittenBy(() ->
                    version.set(
                        s3.send(
                                "PUT",
                                "/locked/broken",
                                large,
                                "x-amz-object-lock-legal-hold",
                                "ON")
                            .expect(200)
                            .header("x-amz-version-id"))));
    assertThat(store.admin().scrub()).isEmpty();
    byte[] backup = Files.readAllBytes(container);
    flip(container, 100);
    tenant.delete("x").expect(204);
    Tenant other = store.newTenant();
    other.put("garbage", Content.random(2, 4 * MIB)).expect(201);
    other.delete("garbage").expect(204);

    try {
      JsonNode figures = store.admin().collect();
      assertThat(figures.required("bytesFreed").longValue()).isGreaterThan(3 * MIB);
      assertThat(figures.required("damagedRecipes").longValue()).isEqualTo(1);
      JsonNode found = damaged(store).required("damaged").required(0);
      assertThat(found.required("key").stringValue()).isEqualTo("broken");
      assertThat(found.required("versionId").stringValue()).isEqualTo(version.get());
      assertThat(found.required("remedy").stringValue())
          .contains(blobName(store, container), "under its key");
      assertThat(store.admin().scrub()).containsExactly(Admin.nameOf(tenant) + "/locked/broken");

      Files.write(container, backup);
      s3.send("GET", "/locked/broken", "").expect(200).expectBody(large);
      assertThat(store.admin().scrub()).isEmpty();
    } finally {
      s3.send("PUT", "/locked/broken?legal-hold", "<LegalHold><Status>OFF</Status></LegalHold>")
          .expect(200);
    }
  }

  @Test
  void aTenantsDamagedKeyStopsNoCycleAndCostsItNoData(UpkeepServer.Store store) throws IOException {
    Path keys = store.server().data().resolve("blobs/keys/tenants");
    List<Path> before = Folders.files(keys);
    Tenant tenant = store.newTenant();
    Path key =
        Folders.files(keys).stream().filter(it -> !before.contains(it)).findFirst().orElseThrow();
    tenant.put("x", X).expect(201);
    byte[] backup = Files.readAllBytes(key);
    Files.write(key, new byte[] {1, 2, 3});

    try {
      assertThat(store.admin().collect().required("damagedRecipes").longValue()).isEqualTo(1);
    } finally {
      Files.write(key, backup);
    }

    tenant.assertHolds("x", X);
    assertThat(store.admin().scrub()).isEmpty();
  }

  private static JsonNode damaged(UpkeepServer.Store store) {
    return store.admin().call("GET", "/v1/admin/damaged").expect(200).json();
  }

  private static String blobName(UpkeepServer.Store store, Path container) {
    return store.server().data().resolve("blobs").relativize(container).toString();
  }

  static Path largest(List<Path> containers) {
    return Collections.max(containers, Comparator.comparingLong(it -> it.toFile().length()));
  }

  static void flip(Path file, long at) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) at] ^= 1;
    Files.write(file, bytes);
  }
}
