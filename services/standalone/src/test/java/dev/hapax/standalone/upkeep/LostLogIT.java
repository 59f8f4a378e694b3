package dev.hapax.standalone.upkeep;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.Container;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What becomes of the blob store's data when Kafka goes back in time, or is lost. */
class LostLogIT {
  private static final String[] FLAGS = {"--shards", "1", "--checkpoint-every", "0"};
  private static final int OBJECTS = 6;

  @TempDir Path home;
  private Server server;
  private Admin admin;
  private Admin.Zone zone;
  private Tenant tenant;

  @BeforeEach
  void storeSmallObjects() throws IOException {
    server = new Server(home);
    admin = server.start(FLAGS).admin();
    zone = admin.newZone();
    tenant = admin.newTenant(zone);
    IntStream.range(0, OBJECTS).forEach(it -> tenant.put("small-" + it, small(it)).expect(201));
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void afterKafkaHasGoneBackPastACompactionTheMergedContainerIsUsedAndNotDeleted()
      throws IOException {
    List<String> older =
        List.of("kafka", "state", "blobs/checkpoints/files", "blobs/checkpoints/parts");
    saveWhileStopped(older);
    assertThat(admin.collect().required("containersDeleted").intValue()).isEqualTo(OBJECTS);
    server.kill();

    // With the old checkpoints, the catalog is as late as the cycle's own checkpoint.
    putBack(older);
    Path sweeps = server.data().resolve("blobs/checkpoints/sweeps");
    if (Files.exists(sweeps)) {
      assertThat(server.refusedStart(FLAGS)).contains("been through a collection", "Restore");
      // Without this note, it is as late as the start of the compaction.
      Folders.delete(sweeps);
    }

    server.start(FLAGS);
    admin.collect();
    admin.collect();
    assertSmallObjectsHold();
    assertThat(admin.scrub()).isEmpty();
    assertThat(server.containers()).hasSize(1);
  }

  @Test
  void aCatalogFromBeforeASurplusWasDeletedRefusesToStart() throws IOException {
    admin.call("PUT", "/v1/admin/collection", "{'enabled':false}").expect(200);
    Path surplus =
        server.containersWrittenBy(() -> admin.newTenant(zone).put("copy", small(0))).getFirst();
    List<String> older =
        List.of("kafka", "state", "blobs/checkpoints/files", "blobs/checkpoints/parts");
    saveWhileStopped(older);
    admin.call("PUT", "/v1/admin/collection", "{'enabled':true}").expect(200);
    await().atMost(Server.PATIENCE).until(() -> !Files.exists(surplus));
    server.kill();
    putBack(older);

    assertThat(server.refusedStart(FLAGS)).contains("been through a collection", "Restore");
  }

  @Test
  void anOrphanWithADamagedDirectoryStaysWhileTheShardHasLostASegment() throws IOException {
    List<String> older = List.of("kafka", "state", "blobs/checkpoints");
    saveWhileStopped(older);
    admin.collect();
    server.kill();
    putBack(older);
    Path merged = server.containers().getFirst();
    flipInDirectory(merged, directoryOf(merged).getBatches(0).getEntries(0).getSegmentId());
    server.start(FLAGS);

    admin.collect();
    admin.collect();
    assertThat(admin.scrub()).isNotEmpty();
    admin.collect();

    assertThat(merged).exists();
  }

  @Test
  void aKeyStaysRevokedAfterKafkaHasGoneBack() throws IOException {
    JsonNode key = tenant.call("POST", "/v1/keys", "{}").expect(201).json();
    List<String> older = List.of("kafka", "state");
    saveWhileStopped(older);
    tenant.call("DELETE", "/v1/keys/" + key.required("accessKeyId").stringValue()).expect(204);
    server.kill();
    putBack(older);

    server.start(FLAGS);

    new Tenant(server, key.required("token").stringValue()).get("small-0").expect(401);
    assertThat(tenant.call("GET", "/v1/keys").expect(200).json().required("keys")).hasSize(1);
  }

  @Test
  void aRestoreTrustsNoDamagedDirectoryAndCollectionGoesOnPastALostPage() throws IOException {
    admin.collect();
    Path merged = server.containers().getFirst();
    Path ofOneObject = server.containersWrittenBy(() -> tenant.put("one", small(-1))).getFirst();
    // The same again stores no chunk, so all that it writes is the page of its recipe.
    byte[] large = Content.random(-2, 16 * MIB);
    tenant.put("first", large).expect(201);
    Path ofPage = server.containersWrittenBy(() -> tenant.put("large", large)).getFirst();
    tenant.delete("first").expect(204);
    server.stop();

    Map<Path, byte[]> backups = new HashMap<>();
    for (Path container : List.of(merged, ofOneObject, ofPage)) {
      backups.put(container, Files.readAllBytes(container));
    }
    flipInDirectory(merged, directoryOf(merged).getBatches(0).getEntries(0).getSegmentId());
    flipInDirectory(ofOneObject, ByteString.fromHex(zone.id()));
    Files.delete(ofPage);
    Folders.delete(server.data().resolve("kafka"));
    Folders.delete(server.data().resolve("state"));

    server.startWithoutKey("--restore", "--checkpoint-every", "0");
    assertThat(admin.job("restore", "").at("/figures/unreadableContainers").intValue())
        .isEqualTo(2);
    server.awaitReady();
    tenant.assertUnreadable("large", large);
    assertThat(admin.call("GET", "/v1/admin/damaged").json().findValuesAsString("key"))
        .containsExactly("large");
    assertThat(admin.scrub())
        .as("of the merged container's objects, only one is named")
        .hasSize(3)
        .contains(Admin.nameOf(tenant) + "/files/one", Admin.nameOf(tenant) + "/files/large");

    admin.call("PUT", "/v1/admin/collection", "{'enabled':true}").expect(200);
    admin.collect();
    admin.collect();
    tenant.put("garbage", Content.random(-3, 4 * MIB)).expect(201);
    tenant.delete("garbage").expect(204);
    // A copy shares the lost page, so it is no new damage.
    tenant.copy("copy", "large").expect(201);
    JsonNode figures = admin.collect();
    assertThat(figures.required("damagedRecipes").intValue()).isEqualTo(2);
    assertThat(figures.required("bytesFreed").longValue()).isGreaterThan(3 * MIB);

    for (Map.Entry<Path, byte[]> backup : backups.entrySet()) {
      Files.createDirectories(backup.getKey().getParent());
      Files.write(backup.getKey(), backup.getValue());
    }
    assertThat(admin.scrub()).isEmpty();
    assertSmallObjectsHold();
    tenant.assertHolds("one", small(-1));
    tenant.assertHolds("large", large);
  }

  private void saveWhileStopped(List<String> folders) throws IOException {
    server.stop();
    for (String folder : folders) {
      Folders.copy(server.data().resolve(folder), home.resolve(folder.replace('/', '-')));
    }
    server.start(FLAGS);
  }

  private void putBack(List<String> folders) throws IOException {
    for (String folder : folders) {
      Folders.delete(server.data().resolve(folder));
      Files.move(home.resolve(folder.replace('/', '-')), server.data().resolve(folder));
    }
  }

  private void assertSmallObjectsHold() {
    IntStream.range(0, OBJECTS).forEach(it -> tenant.assertHolds("small-" + it, small(it)));
  }

  /** This is too large for staging, so each object has a container of its own. */
  private static byte[] small(int seed) {
    return Content.random(seed, Limits.SMALL_BYTES + 1);
  }

  private Directory directoryOf(Path container) throws IOException {
    Path blobs = server.data().resolve("blobs");
    ByteString id = BlobNames.containerId(blobs.relativize(container).toString()).orElseThrow();
    return Container.readDirectory(new FileBlobStore(blobs), id, Files.size(container)).directory();
  }

  private static void flipInDirectory(Path container, ByteString id) throws IOException {
    DamageIT.flip(
        container,
        Files.readString(container, StandardCharsets.ISO_8859_1)
            .lastIndexOf(id.toString(StandardCharsets.ISO_8859_1)));
  }
}
