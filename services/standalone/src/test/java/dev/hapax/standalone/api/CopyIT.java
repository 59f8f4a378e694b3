package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("contract")
@ExtendWith(SharedServer.class)
class CopyIT {
  @ParameterizedTest
  @ValueSource(ints = {0, 100, 5 * MIB})
  void aCopyWritesNothingAndOutlivesItsSource(int size, Server server, Tenant tenant)
      throws IOException {
    byte[] content = Content.random(1, size);
    Reply source =
        tenant
            .put("a b/é+%", content, "Content-Type", "text/x-a", "X-Hapax-Meta-Colour", "red")
            .expect(201);
    assertThat(server.containersWrittenBy(() -> tenant.copy("copy", "a b/é+%").expect(201)))
        .isEmpty();
    assertThat(tenant.usage("logicalBytes")).isEqualTo(2L * size);
    tenant.delete("a b/é+%").expect(204);

    Reply copy = tenant.get("copy").expect(200).expectBody(content);
    assertThat(copy.header("ETag")).isNotEqualTo(source.header("ETag"));
    assertThat(List.of(copy.header("Content-Type"), copy.header("X-Hapax-Meta-Colour")))
        .containsExactly("text/x-a", "red");
  }

  @Test
  void aCopyOntoItselfReplacesTheMetadataOnlyWhenAsked(Tenant tenant) {
    tenant.put("key", "hello", "X-Hapax-Meta-Old", "1").expect(201);
    tenant.copy("key", "key", "X-Hapax-Meta-New", "2").expectProblem(400, "invalid", "replace");
    tenant
        .copy("key", "key", "X-Hapax-Meta-New", "2", "X-Hapax-Copy-Metadata", "replace")
        .expect(200);
    Reply read = tenant.get("key");
    assertThat(
            List.of(read.text(), read.header("X-Hapax-Meta-Old"), read.header("X-Hapax-Meta-New")))
        .containsExactly("hello", "", "2");
  }

  @Test
  void aCopyThatCannotBeMadeSaysWhyAndChangesNothing(Admin admin) {
    Tenant tenant = admin.newTenantWithQuota(14);
    String etag = tenant.put("source", "hello").header("ETag");
    tenant.put("target", "old").expect(201);
    tenant.call("PUT", "/v1/buckets/vault", "{'mode':'sealed'}").expect(201);

    tenant.copy("target", "missing").expectProblem(404, "no-such-object", "");
    tenant.copy("target", "source", "If-None-Match", "*").expect(412);
    tenant.copy("target", "source", "X-Hapax-Copy-Source-If-Match", "\"other\"").expect(412);
    tenant
        .put("target", "body", "X-Hapax-Copy-Source", "files/source")
        .expectProblem(400, "invalid", "no body");
    tenant
        .put("target", "", "X-Hapax-Copy-Source", "source")
        .expectProblem(400, "invalid", "BUCKET/KEY");
    tenant
        .send(
            "PUT",
            Tenant.path("target") + "?escapedMetadata=maybe",
            HttpRequest.BodyPublishers.noBody(),
            "X-Hapax-Copy-Source",
            "files/source")
        .expectProblem(400, "invalid", "escapedMetadata");
    tenant
        .put("target", "", "X-Hapax-Copy-Metadata", "keep")
        .expectProblem(400, "invalid", "X-Hapax-Copy-Source");
    tenant
        .send(
            "PUT",
            "/v1/buckets/vault/objects/key",
            HttpRequest.BodyPublishers.noBody(),
            "X-Hapax-Copy-Source",
            "files/source")
        .expect(403);
    admin.newTenant().copy("target", "source").expect(404);
    tenant.copy("second", "source", "X-Hapax-Copy-Source-If-Match", etag).expect(201);
    tenant.copy("third", "source").expectProblem(403, "quota-exceeded", "");
    tenant.assertHolds("target", "old");
  }
}
