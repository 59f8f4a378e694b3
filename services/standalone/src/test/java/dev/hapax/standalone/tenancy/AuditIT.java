package dev.hapax.standalone.tenancy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@ExtendWith(SharedServer.class)
class AuditIT {
  @Test
  void changesAndDenialsAreLoggedWithTheirActorsAndNoSecret(
      Server server, Admin admin, Tenant tenant) throws IOException {
    String name = Admin.nameOf(tenant);
    S3 reader = S3.limited(tenant, "{'actions':['read']}");
    tenant.put("ordinary", "data").expect(201);
    S3.of(tenant)
        .send(
            "PUT",
            "/files?versioning",
            "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>")
        .expect(200);
    String denied =
        reader.rest().put("a\n{\"actor\":\"admin\"}", "x").expect(403).header("X-Request-Id");
    admin.call("PATCH", "/v1/admin/tenants/" + name, "{'suspended':true}").expect(200);

    await()
        .atMost(Server.PATIENCE)
        .untilAsserted(() ->
            assertThat(eventsOf(server, name))
                .extracting(it ->
                    it.required("message").stringValue()
                        + " "
                        + it.required("status").stringValue()
                        + " "
                        + it.required("actor").stringValue().replaceAll(":.*", ""))
                .containsExactlyInAnyOrder(
                    "POST /v1/admin/tenants 201 admin",
                    "PUT /v1/buckets/{bucket} 201 key",
                    "POST /v1/keys 201 key",
                    "POST /v1/keys 201 key",
                    "PutBucketVersioning 200 key",
                    "PUT /v1/buckets/{bucket}/objects/{key} 403 key",
                    "PATCH /v1/admin/tenants/{tenant} 200 admin"));

    assertThat(eventsOf(server, name))
        .filteredOn(it -> it.required("request").stringValue().equals(denied))
        .singleElement()
        .satisfies(it ->
            assertThat(it.required("actor").stringValue()).isEqualTo("key:" + reader.keyId()));
    assertThat(Files.readString(server.data().resolve("logs/audit.log")))
        .doesNotContain(tenant.token(), admin.token(), reader.secret(), reader.rest().token());
  }

  @Test
  void whatTheOperatorDoesWithATenantsKeysIsLogged(Server server, Admin admin, Tenant tenant)
      throws IOException {
    String name = Admin.nameOf(tenant);
    String keys = "/v1/admin/tenants/" + name + "/keys";
    JsonNode issued = admin.call("POST", keys, "{}").expect(201).json();
    String id = issued.required("accessKeyId").stringValue();
    admin.call("GET", keys).expect(200);
    admin.call("DELETE", keys + "/" + id).expect(204);

    await()
        .atMost(Server.PATIENCE)
        .untilAsserted(() ->
            assertThat(eventsOf(server, name))
                .filteredOn(it -> it.required("path").stringValue().startsWith(keys))
                .extracting(
                    it -> it.required("message").stringValue(),
                    it -> it.required("actor").stringValue(),
                    it -> it.path("created").asString() + it.path("revoked").asString())
                .containsExactlyInAnyOrder(
                    tuple("POST /v1/admin/tenants/{tenant}/keys", "admin", id),
                    tuple("GET /v1/admin/tenants/{tenant}/keys", "admin", ""),
                    tuple("DELETE /v1/admin/tenants/{tenant}/keys/{id}", "admin", id)));
    assertThat(Files.readString(server.data().resolve("logs/audit.log")))
        .doesNotContain(
            issued.required("token").stringValue(),
            issued.required("secretAccessKey").stringValue());
  }

  @Test
  void changesOfLocksOverRestAreLogged(Server server, Tenant tenant) {
    String name = Admin.nameOf(tenant);
    tenant.call("PUT", "/v1/buckets/vault", "{'objectLock':true}").expect(201);
    String object = "/v1/buckets/vault/objects/key";
    String version = "?version=" + tenant.call("PUT", object, "x").header("X-Hapax-Version");
    tenant.call("PATCH", "/v1/buckets/vault/versions/key", "{'legalHold':false}").expect(204);
    tenant.call("DELETE", object + version + "&bypassGovernance=true").expect(204);

    await()
        .atMost(Server.PATIENCE)
        .untilAsserted(() ->
            assertThat(eventsOf(server, name))
                .extracting(it -> it.required("message").stringValue())
                .contains(
                    "PATCH /v1/buckets/{bucket}/versions/{key}",
                    "DELETE /v1/buckets/{bucket}/objects/{key}"));
  }

  private static List<JsonNode> eventsOf(Server server, String tenant) throws IOException {
    return Files.readAllLines(server.data().resolve("logs/audit.log")).stream()
        .map(JsonMapper.shared()::readTree)
        .filter(it ->
            Stream.of("tenant", "created")
                    .anyMatch(field -> it.path(field).asString().equals(tenant))
                || it.required("path").stringValue().endsWith("/" + tenant))
        .toList();
  }
}
