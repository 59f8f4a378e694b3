package dev.hapax.standalone.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@ExtendWith(SharedServer.class)
class VersionRoutesIT {
  private static final String VERSIONS = Tenant.BUCKET + "/versions";

  @Test
  void versionsAreListedPageByPageReadAndDeleted(Tenant tenant) {
    tenant.put("key", "one").expect(201);
    tenant.call("PATCH", Tenant.BUCKET, "{'versioning':'enabled'}").expect(204);
    tenant.put("key", "two").expect(200);
    tenant.delete("key").expect(204);

    List<String> versions = new ArrayList<>();
    for (String after = ""; after != null; ) {
      JsonNode page = tenant.call("GET", VERSIONS + "?limit=1" + after).expect(200).json();
      versions.add(Tenant.path("key") + "?version=" + page.at("/versions/0/version").stringValue());
      after =
          page.hasNonNull("next")
              ? "&after=key&afterVersion=" + page.get("nextVersion").stringValue()
              : null;
    }

    assertThat(versions).hasSize(3);
    tenant.call("GET", versions.get(0)).expectProblem(404, "no-such-version", "delete marker");
    assertThat(tenant.call("GET", versions.get(2)).text()).isEqualTo("one");
    tenant.call("DELETE", versions.get(0)).expect(204);
    tenant.assertHolds("key", "two");
    tenant.call("DELETE", versions.get(1)).expect(204);
    tenant.assertHolds("key", "one");
    tenant.call("GET", versions.get(1)).expectProblem(404, "no-such-version", "no such version");
  }

  @Test
  void aVersionsNameDoesNotPassToItsReplacement(Tenant tenant) {
    tenant.put("key", "one").expect(201);
    String version = tenant.call("GET", VERSIONS).json().at("/versions/0/version").stringValue();
    tenant.put("key", "two").expect(200);

    tenant.call("DELETE", Tenant.path("key") + "?version=" + version).expect(404);
    tenant
        .call("DELETE", Tenant.path("key") + "?version=")
        .expectProblem(400, "invalid", "version");
    tenant.assertHolds("key", "two");
  }

  @Test
  void locksAndTheLimitsOfAKeyHold(Tenant tenant) {
    tenant
        .call("PATCH", Tenant.BUCKET, "{'versioning':'off'}")
        .expectProblem(400, "invalid", "suspended");
    tenant.call("PATCH", Tenant.BUCKET, "{'versioning':'enabled'}").expect(204);
    S3 s3 = S3.of(tenant);
    s3.send(
            "PUT",
            "/files?object-lock",
            "<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled></ObjectLockConfiguration>")
        .expect(200);
    s3.send("PUT", "/files/key", "held", "x-amz-object-lock-legal-hold", "ON").expect(200);
    JsonNode held = tenant.call("GET", VERSIONS).json().at("/versions/0");
    String version = Tenant.path("key") + "?version=" + held.required("version").stringValue();
    Tenant limited =
        S3.limited(tenant, "{'prefixes':['other/'],'actions':['read','write']}").rest();

    assertThat(held.required("legalHold").booleanValue()).isTrue();
    tenant.call("DELETE", version).expectProblem(403, "locked", "hold");
    limited.call("GET", version).expect(403);
    limited.call("GET", VERSIONS).expect(403);
    limited.call("PATCH", Tenant.BUCKET, "{'versioning':'suspended'}").expect(403);
  }

  @Test
  void aFormDownloadsWithTheTokenAsItsField(Server server, Tenant tenant) {
    tenant.put("dir/a \"b\"\r\né", "content").expect(201);
    String target = Tenant.path("dir/a \"b\"\r\né").replace("/objects/", "/downloads/");

    Reply reply =
        server.anonymous().call("POST", target, "access_token=" + tenant.token()).expect(200);

    assertThat(reply.text()).isEqualTo("content");
    assertThat(reply.header("Content-Disposition"))
        .isEqualTo("attachment; filename*=UTF-8''a%20%22b%22%0D%0A%C3%A9");
    server.anonymous().call("POST", target, "access_token=wrong").expect(401);
    server.anonymous().call("DELETE", Tenant.BUCKET, "access_token=" + tenant.token()).expect(401);
  }
}
