package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** What the server says about itself. */
@Tag("contract")
@ExtendWith(SharedServer.class)
class DescriptionIT {
  @Test
  void everyRouteNeedsTheTokenThatOpenApiSays(Server server, Admin admin, Tenant tenant) {
    JsonNode paths =
        server.anonymous().call("GET", "/v1/openapi.json").expect(200).json().required("paths");
    assertThat(paths).hasSizeGreaterThan(10);
    paths.forEachEntry((path, operations) ->
        operations.forEachEntry((name, operation) -> {
          if (name.equals("parameters")) {
            return;
          }
          String method = name.toUpperCase(Locale.ROOT);
          String target = path.replaceAll("[{}]", "");
          JsonNode security = operation.required("security");
          assertThat(server.anonymous().call(method, target).status())
              .as("%s %s", method, path)
              .isEqualTo(security.isEmpty() ? 200 : 401);
          if (security.size() == 1) {
            Client otherKind = security.required(0).has("admin") ? tenant : admin;
            assertThat(otherKind.call(method, target).status())
                .as("%s %s", method, path)
                .isEqualTo(403);
          }
        }));
  }

  @Test
  void attestationAdmitsASimulatedEnclave(Server server) {
    JsonNode attestation = server.anonymous().call("GET", "/v1/attestation").expect(200).json();
    boolean simulated = attestation.required("simulated").booleanValue();
    assertThat(attestation.hasNonNull("warning")).isEqualTo(simulated);
    assertThat(server.greeting().contains("simulated")).isEqualTo(simulated);
    assertThat(attestation.required("clusterId").stringValue()).matches("[0-9a-f]{64}");
  }

  @Test
  void everyStageCountsItsWork(Admin admin, Tenant tenant) {
    Map<String, Long> before = new HashMap<>();
    for (String timer :
        List.of(
            "http_requests",
            "enclave_calls",
            "shard_offers",
            "shard_stores",
            "container_writes",
            "container_reads",
            "catalog_commands",
            "catalog_queries")) {
      before.put("hapax_" + timer + "_seconds_count", 0L);
    }
    for (String counter :
        List.of(
            "upload_bytes",
            "download_bytes",
            "dedup_chunks",
            "dedup_index_lookups",
            "container_written_bytes",
            "container_read_bytes")) {
      before.put("hapax_" + counter + "_total", 0L);
    }
    before.replaceAll((name, _) -> admin.metric(name));
    byte[] content = Content.random(1, MIB);
    tenant.put("key", content).expect(201);
    tenant.assertHolds("key", content);
    before.forEach((name, old) -> await(name).until(() -> admin.metric(name) > old));
  }
}
