package dev.hapax.standalone.upkeep;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@ExtendWith(UpkeepServer.class)
class CollectionIT {
  private static final byte[] X = Content.random(1, 3 * MIB);

  @Test
  void deletedChunksGoFromTheMiddleOfSegmentsOnceNoCheckpointNamesThem(UpkeepServer.Store store)
      throws IOException {
    Tenant tenant = store.newTenant();
    byte[] half =
        Content.joined(
            IntStream.range(0, 12)
                .mapToObj(i -> Arrays.copyOfRange(X, i * 256 * KIB, (2 * i + 1) * 128 * KIB))
                .toArray(byte[][]::new));
    tenant.put("whole", X).expect(201);
    tenant.put("half", half).expect(201);
    store.admin().job("checkpoints", "");
    tenant.delete("whole").expect(204);

    store.admin().job("gc", "");
    assertThat(store.storedBytes()).isGreaterThan(X.length);
    assertThat(store.admin().collect().required("bytesFreed").longValue()).isGreaterThan(MIB);
    assertThat(store.storedBytes()).isLessThan(half.length * 115L / 100);
    tenant.assertHolds("half", half);
    tenant.put("whole", X).expect(201);
    tenant.assertHolds("whole", X);
  }

  @Test
  void theSizeBeforeCompressionFollowsCompaction(UpkeepServer.Store store) {
    Tenant tenant = store.newTenant();
    String text = HexFormat.of().formatHex(X);
    tenant.put("whole", text).expect(201);
    tenant.put("third", text.substring(0, 2 * MIB)).expect(201);
    assertThat(store.admin().stat("uncompressedBytes")).isBetween(6L * MIB, 7L * MIB);

    tenant.delete("whole").expect(204);
    store.admin().collect();

    assertThat(store.admin().stat("uncompressedBytes")).isBetween(2L * MIB, 5L * MIB / 2);
    assertThat(store.admin().stat("storedBytes")).isLessThan(3L * MIB / 2);
  }

  @Test
  void smallContainersMergeAndSurplusCopiesOrphansAndAbandonedUploadsGo(UpkeepServer.Store store)
      throws IOException {
    Tenant tenant = store.newTenant();
    IntStream.range(0, 20)
        .forEach(i -> tenant.put("key" + i, Content.random(i % 2, 200 * KIB)).expect(201));
    String upload = tenant.beginUpload("{'key':'slow'}");
    tenant.putPart(upload, 1, Content.random(7, MIB)).expect(201);
    // A container that is rewritten for its surplus during the cycle is too new to be merged.
    var _ = store.admin().settledBytes();
    assertThat(store.server().containers()).hasSizeGreaterThan(4);
    Path container = store.server().containers().getFirst();
    String name = container.getFileName().toString();
    Files.copy(
        container,
        container.resolveSibling(name.substring(0, 12) + "0".repeat(18) + name.substring(30)));

    store.admin().collect();
    assertThat(store.server().containers()).hasSize(4);
    assertThat(store.storedBytes()).isBetween(1424L * KIB, 1600L * KIB);
    assertThat(store.admin().collect().required("bytesWritten").longValue()).isZero();

    store.admin().job("gc", "{'graceSeconds':0,'abandonedSeconds':0}");
    tenant.call("GET", upload).expectProblem(404, "no-such-upload", "abandoned");
    assertThat(store.storedBytes()).isLessThan(500 * KIB);
    IntStream.range(0, 20)
        .forEach(i -> tenant.assertHolds("key" + i, Content.random(i % 2, 200 * KIB)));
  }

  @Test
  void anUploadThatStallsAfterItsChunksMatchedOutlivesTheirOwnerAndTwoCycles(
      UpkeepServer.Store store) throws IOException {
    Tenant first = store.newTenant();
    Tenant second = store.newTenant();
    first.put("x", X).expect(201);
    long chunks = store.admin().metric("hapax_dedup_chunks_total");
    try (RawConnection upload = second.connect().beginPut("x", X.length)) {
      upload.send(Arrays.copyOf(X, 2 * MIB));
      await()
          .atMost(Server.PATIENCE)
          .until(() -> store.admin().metric("hapax_dedup_chunks_total") > chunks);
      first.delete("x").expect(204);
      store.admin().collect();
      store.admin().collect();
      assertThat(store.storedBytes()).isLessThan(X.length);
      upload.send(Arrays.copyOfRange(X, 2 * MIB, X.length)).reply().expect(201);
    }
    second.assertHolds("x", X);
  }

  @Test
  void copiesAndPartsOutliveTheirSourcesAndALatePartChangesNothing(UpkeepServer.Store store)
      throws IOException {
    Tenant tenant = store.newTenant();
    byte[] other = Content.random(2, MIB);
    tenant.put("source", other).expect(201);
    tenant.copy("copy", "source").expect(201);
    tenant.delete("source").expect(204);
    String upload = tenant.beginUpload("{'key':'joined'}");
    Reply part = tenant.putPart(upload, 1, X);
    store.admin().collect();
    try (RawConnection retry = tenant.connect()) {
      retry
          .request("PUT", upload + "/parts/1", "Content-Length: 9000", "Expect: 100-continue")
          .replyHead()
          .expect(100);
      tenant.complete(upload, List.of(part)).expect(201);
      retry.send(new byte[9000]).reply().expectProblem(404, "no-such-upload", "completed");
    }
    store.admin().collect();
    tenant.assertHolds("copy", other);
    tenant.assertHolds("joined", X);
  }

  @Test
  void aRemovedTenantLosesItsAccessAtOnceAndItsDataAtTheNextCycleWhateverTheGrace(
      UpkeepServer.Store store) throws IOException {
    Tenant leaving = store.newTenant();
    Tenant staying = store.newTenant();
    leaving.put("x", Content.joined(X, Content.random(2, 60 * KIB))).expect(201);
    staying.put("x", X).expect(201);
    store.admin().job("checkpoints", "");
    long before = store.storedBytes();

    store.remove(leaving).expect(204);
    leaving.get("x").expect(401);
    leaving.call("GET", "/v1/buckets").expect(401);
    store.remove(leaving).expectProblem(404, "not-found", "no tenant");
    assertThat(store.admin().job("gc", "").at("/figures/chunksDropped").longValue()).isPositive();
    assertThat(store.storedBytes()).isLessThan(before - 40 * KIB);
    staying.assertHolds("x", X);
  }

  @Test
  @Slow
  void aSlowJobShowsItsProgressKeepsOthersOutAndCanBeCancelled(UpkeepServer.Store store) {
    Admin admin = store.admin();
    store.newTenant().put("x", Content.random(3, 20 * MIB)).expect(201);
    String job =
        admin
            .call("POST", "/v1/admin/scrub", "{'bytesPerSecond':65536}")
            .expect(202)
            .header("Location");
    await()
        .atMost(Server.PATIENCE)
        .until(() -> admin.call("GET", job).json().at("/progress/total").longValue() > 0);
    admin.call("POST", "/v1/admin/gc", "").expectProblem(409, "busy", "scrub");
    admin.call("DELETE", job).expect(200);
    JsonNode ended = admin.call("GET", job).json();
    assertThat(ended.required("error").stringValue()).contains("cancelled");
    admin.call("DELETE", job).expectProblem(409, "conflict", "has ended");

    admin
        .call("POST", "/v1/admin/gc", "{'graceSeconds':-1}")
        .expectProblem(400, "invalid", "graceSeconds");
    admin
        .call("POST", "/v1/admin/gc", "{'grace':0}")
        .expectProblem(400, "invalid", "unknown field");
    admin.call("POST", "/v1/admin/restore", "").expectProblem(409, "conflict", "has its catalog");
    admin.call("PUT", "/v1/admin/collection", "{'enabled':false}").expect(200);
    admin.call("POST", "/v1/admin/gc", "").expectProblem(409, "conflict", "collection is off");
    admin.call("PUT", "/v1/admin/collection", "{'enabled':true}").expect(200);
  }
}
