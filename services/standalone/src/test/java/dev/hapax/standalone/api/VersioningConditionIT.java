package dev.hapax.standalone.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServer.class)
class VersioningConditionIT {
  private static final String HEADER = "X-Hapax-If-Versioning";

  @Test
  void itGuardsEveryWriteAndDelete(Tenant tenant) {
    tenant.put("key", "old", HEADER, "off").expect(201);
    String upload = tenant.beginUpload("{'key':'key'}");
    Reply part = tenant.putPart(upload, 1, new byte[1]).expect(201);

    Stream.of(
            tenant.put("key", "new", HEADER, "enabled"),
            tenant.copy("key", "key", HEADER, "enabled"),
            tenant.complete(upload, List.of(part), HEADER, "enabled"),
            tenant.delete("key", HEADER, "suspended"))
        .forEach(it -> it.expectProblem(412, "precondition-failed", "versioning is off"));
    tenant.delete("key", HEADER, "on").expectProblem(400, "invalid", "off, enabled or suspended");
    tenant.assertHolds("key", "old");
  }

  @Test
  void itIsDecidedAtTheCommit(Tenant tenant) throws IOException {
    tenant.put("key", "old").expect(201);
    tenant.call("PATCH", Tenant.BUCKET, "{'versioning':'enabled'}").expect(204);
    try (RawConnection late = tenant.connect()) {
      late.request(
              "PUT",
              Tenant.path("key"),
              "Content-Length: 3",
              HEADER + ": enabled",
              "Expect: 100-continue")
          .replyHead()
          .expect(100);
      tenant.call("PATCH", Tenant.BUCKET, "{'versioning':'suspended'}").expect(204);

      late.send("new").reply().expectProblem(412, "precondition-failed", "versioning is suspended");
    }
    tenant.assertHolds("key", "old");
  }

  @Test
  void aListingTellsWhichVersionASuspendedBucketWouldReplace(Tenant tenant) {
    tenant.put("key", "old").expect(201);
    tenant.call("PATCH", Tenant.BUCKET, "{'versioning':'enabled'}").expect(204);
    tenant.put("key", "new").expect(200);

    assertThat(
            tenant
                .call("GET", Tenant.BUCKET + "/versions")
                .json()
                .findValuesAsString("nullVersion"))
        .containsExactly("false", "true");
  }
}
