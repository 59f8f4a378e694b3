package dev.hapax.standalone.tenancy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.host.Components;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

@ExtendWith(SharedServer.class)
class LimitsIT {
  @Test
  void concurrentUploadsCannotPassAQuotaOfObjects(Admin admin, Tenant tenant) {
    set(admin, tenant, "{'quotaObjects':5}");

    List<Integer> statuses = Concurrently.run(24, it -> tenant.put("key-" + it, "x").status());

    assertThat(statuses).containsOnly(201, 403).filteredOn(it -> it == 201).hasSize(5);
    tenant
        .copy("copy", tenant.keys("").getFirst())
        .expectProblem(403, "quota-exceeded", "5 objects");
    assertThat(set(admin, tenant, "{'quotaObjects':null}").required("quotaObjects").isNull())
        .isTrue();
    tenant.put("more", "x").expect(201);
  }

  @Test
  void pastItsRateATenantIsToldToWaitOnBothPortsAndOthersAreNot(
      Admin admin, Tenant tenant, Tenant other) {
    S3 s3 = S3.of(tenant);
    set(admin, tenant, "{'requestsPerSecond':1}");

    List<Reply> rest = Concurrently.run(8, _ -> s3.rest().call("GET", "/v1/buckets"));
    List<Reply> signed = Concurrently.run(8, _ -> s3.send("GET", "/files", ""));

    assertThat(rest)
        .filteredOn(it -> it.status() != 200)
        .isNotEmpty()
        .allSatisfy(it ->
            assertThat(
                    it.expectProblem(429, "rate-limited", "1 requests a second")
                        .header("Retry-After"))
                .isEqualTo("1"));
    assertThat(signed)
        .filteredOn(it -> it.status() != 200)
        .isNotEmpty()
        .allSatisfy(it ->
            assertThat(it.expect(503).text() + it.header("Retry-After"))
                .contains("SlowDown")
                .endsWith("1"));
    assertThat(Concurrently.run(8, _ -> other.call("GET", "/v1/buckets").status()))
        .containsOnly(200);
  }

  @Test
  void aStalledUploadHoldsAPlaceUntilItsClientGoes(Admin admin, Tenant tenant) throws IOException {
    set(admin, tenant, "{'concurrentRequests':1}");

    try (RawConnection stalled = tenant.connect()) {
      stalled.request("PUT", Tenant.path("key"), "Content-Length: 100");
      await()
          .atMost(Server.PATIENCE)
          .until(() -> show(admin, tenant).required("requests").longValue() == 2);
      tenant.call("GET", "/v1/buckets").expectProblem(429, "rate-limited", "running at once");
    }

    await().atMost(Server.PATIENCE).until(() -> tenant.call("GET", "/v1/buckets").status() == 200);
  }

  @Test
  void aNodeThatIsFullSaysSoAndRecovers(Tenant tenant) throws IOException {
    try (var stalled = new Components()) {
      for (int i = 0; i < 4200; i++) {
        stalled.add(tenant.connect()).request("POST", "/v1/keys", "Content-Length: 2");
      }

      Reply full =
          await()
              .atMost(Server.PATIENCE)
              .until(() -> tenant.call("GET", "/v1/buckets"), it -> it.status() != 200);

      assertThat(full.expectProblem(503, "not-ready", "4096 requests").header("Retry-After"))
          .isEqualTo("1");
    }
    await().atMost(Server.PATIENCE).until(() -> tenant.call("GET", "/v1/buckets").status() == 200);
    await()
        .atMost(Server.PATIENCE)
        .until(() -> tenant.server().admin().metric("hapax_requests_in_flight") == 1);
  }

  @Test
  void aSuspendedTenantReachesNothingAndKeepsEverything(
      Admin admin, Tenant tenant, @TempDir Path config) {
    S3 s3 = S3.of(tenant);
    tenant.put("key", "kept").expect(201);
    try (var hapax = new HapaxClient(SdkSettings.keyed(tenant, config))) {
      hapax.createBucket("sealed", BucketMode.SEALED);
      hapax.put("sealed", "key", dev.hapax.sdk.Content.ofBytes(new byte[1]), PutOptions.NONE);

      set(admin, tenant, "{'suspended':true}");

      SdkSettings.assertFails(
          "suspended", "suspended", () -> SdkSettings.read(hapax, "sealed", "key"));
    }
    tenant.get("key").expectProblem(403, "suspended", "suspended");
    tenant.delete("key").expect(403);
    assertThat(s3.send("GET", "/files/key", "").expect(403).text()).contains("AccountProblem");
    set(admin, tenant, "{'suspended':false}");
    tenant.assertHolds("key", "kept");
  }

  @Test
  void theMeterCountsBodiesAndTimeWhateverIsDeduplicated(Admin admin, Tenant tenant) {
    byte[] content = Content.random(1, 400_000);
    JsonNode before = show(admin, tenant);

    tenant.put("one", content).expect(201);
    tenant.put("two", content).expect(201);
    tenant.assertHolds("one", content);

    JsonNode after = show(admin, tenant);
    ToLongFunction<String> growth =
        field -> after.required(field).longValue() - before.required(field).longValue();
    assertThat(growth.applyAsLong("requests")).isEqualTo(3);
    assertThat(growth.applyAsLong("bytesIn")).isEqualTo(800_000);
    assertThat(growth.applyAsLong("bytesOut")).isBetween(400_000L, 401_000L);
    assertThat(after.required("byteHours").doubleValue()).isPositive();
    assertThat(tenant.usage("bytesIn")).isEqualTo(after.required("bytesIn").longValue());
  }

  @Test
  void theListOfTenantsGoesOnAcrossPartitions(Admin admin) {
    List<String> made =
        Stream.generate(() -> Admin.nameOf(admin.newTenantWithQuota(7))).limit(5).sorted().toList();
    List<String> listed = new ArrayList<>();

    for (String after = ""; after != null; ) {
      JsonNode page =
          admin.call("GET", "/v1/admin/tenants?limit=3&after=" + after).expect(200).json();
      page.required("tenants").forEach(it -> listed.add(it.required("name").stringValue()));
      after = page.required("next").stringValue(null);
    }

    assertThat(listed).isSorted().doesNotHaveDuplicates().containsAll(made);
  }

  @Test
  void aBadLimitChangesNothing(Admin admin, Tenant tenant) {
    String path = "/v1/admin/tenants/" + Admin.nameOf(tenant);

    admin
        .call("PATCH", path, "{'suspended':true,'bytesPerSecond':5}")
        .expectProblem(400, "invalid", "bytesPerSecond");
    admin
        .call("PATCH", path, "{'zone':'other'}")
        .expectProblem(400, "invalid", "unknown field zone");
    admin.call("PATCH", "/v1/admin/tenants/nobody", "{}").expectProblem(404, "not-found", "nobody");

    tenant.put("key", "still here").expect(201);
  }

  private static JsonNode set(Admin admin, Tenant tenant, String json) {
    return admin
        .call("PATCH", "/v1/admin/tenants/" + Admin.nameOf(tenant), json)
        .expect(200)
        .json();
  }

  private static JsonNode show(Admin admin, Tenant tenant) {
    return admin.call("GET", "/v1/admin/tenants/" + Admin.nameOf(tenant)).expect(200).json();
  }
}
