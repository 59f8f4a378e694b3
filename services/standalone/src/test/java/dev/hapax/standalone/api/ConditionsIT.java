package dev.hapax.standalone.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("contract")
@ExtendWith(SharedServer.class)
class ConditionsIT {
  private static final String LONG_AGO = "Sat, 01 Jan 2000 00:00:00 GMT";

  @Test
  void oneOfManyConcurrentCreationsWins(Tenant tenant) {
    List<Integer> statuses =
        Concurrently.run(
            16, it -> tenant.put("key", "writer " + it, "If-None-Match", "*").status());
    assertThat(statuses).containsOnly(201, 412).containsOnlyOnce(201);
    tenant.assertHolds("key", "writer " + statuses.indexOf(201));
  }

  @Test
  void aConditionIsCheckedAgainWhenTheUploadEnds(Tenant tenant) throws IOException {
    try (RawConnection late = tenant.connect()) {
      late.request(
              "PUT",
              Tenant.path("key"),
              "Content-Length: 4",
              "If-None-Match: *",
              "Expect: 100-continue")
          .replyHead()
          .expect(100);
      tenant.put("key", "early").expect(201);
      late.send("late").reply().expectProblem(412, "precondition-failed", "If-None-Match");
    }
    tenant.assertHolds("key", "early");
  }

  @Test
  void ifMatchGuardsWritesReadsAndDeletes(Tenant tenant) {
    tenant.put("key", "none", "If-Match", "*").expectProblem(412, "precondition-failed", "missing");
    String first = tenant.put("key", "first").expect(201).header("ETag");
    String second = tenant.put("key", "second", "If-Match", first).expect(200).header("ETag");
    for (String stale : List.of(first, "W/" + second, "\"junk\"")) {
      tenant
          .put("key", "third", "If-Match", stale)
          .expectProblem(412, "precondition-failed", "If-Match");
      tenant.get("key", "If-Match", stale).expect(412);
      tenant.delete("key", "If-Match", stale).expect(412);
    }
    tenant.assertHolds("key", "second");
    tenant.delete("key", "If-Match", first + ", " + second).expect(204);
    tenant.head("key").expect(404);
  }

  @Test
  void ifNoneMatchSparesACurrentCopy(Tenant tenant) {
    String etag = tenant.put("key", "text").header("ETag");
    for (String current : List.of(etag, "W/" + etag, "*", "\"other\", " + etag)) {
      assertThat(tenant.get("key", "If-None-Match", current).expect(304).header("ETag"))
          .isEqualTo(etag);
    }
    tenant.put("key", "text").expect(200);
    tenant.get("key", "If-None-Match", etag).expect(200);
  }

  @Test
  void datesCompareByTheSecondAndYieldToTags(Tenant tenant) {
    String etag = tenant.put("key", "text").header("ETag");
    String modified = tenant.head("key").header("Last-Modified");
    tenant.get("key", "If-Modified-Since", modified).expect(304);
    tenant.get("key", "If-Modified-Since", LONG_AGO).expect(200);
    tenant.get("key", "If-Modified-Since", "yesterday").expect(200);
    tenant.get("key", "If-Modified-Since", modified, "If-None-Match", "\"other\"").expect(200);
    tenant.get("key", "If-Unmodified-Since", LONG_AGO, "If-Match", etag).expect(200);
    tenant
        .put("key", "new", "If-Unmodified-Since", LONG_AGO)
        .expectProblem(412, "precondition-failed", "newer");
    tenant.put("key", "new", "If-Unmodified-Since", modified).expect(200);
  }
}
