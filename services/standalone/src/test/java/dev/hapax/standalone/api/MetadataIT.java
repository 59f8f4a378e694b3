package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("contract")
@ExtendWith(SharedServer.class)
class MetadataIT {
  @Test
  void headDescribesWhatGetWouldSend(Tenant tenant) {
    String etag =
        tenant
            .put(
                "key",
                new byte[300 * KIB],
                "Content-Type",
                "image/png",
                "X-Hapax-Meta-Colour",
                "red")
            .header("ETag");
    for (Reply reply : List.of(tenant.head("key"), tenant.get("key"))) {
      assertThat(reply.expect(200).header("Content-Length")).isEqualTo("307200");
      assertThat(reply.header("Content-Type")).isEqualTo("image/png");
      assertThat(reply.header("X-Hapax-Meta-Colour")).isEqualTo("red");
      assertThat(reply.header("ETag")).isNotEmpty().isEqualTo(etag);
    }
  }

  @Test
  void anOverwriteDropsTheOldMetadata(Tenant tenant) {
    tenant
        .put("key", "old", "Content-Type", "text/plain", "X-Hapax-Meta-Colour", "red")
        .expect(201);
    tenant.put("key", "new").expect(200);
    assertThat(tenant.head("key").header("Content-Type")).isEqualTo("application/octet-stream");
    assertThat(tenant.head("key").header("X-Hapax-Meta-Colour")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "application/x-www-form-urlencoded",
        "multipart/form-data; boundary=x",
        "not a type",
        "text/plain; charset=nonsense"
      })
  void theBodyIsRawWhateverItsType(String type, Tenant tenant) {
    tenant.put("key", "a=%zz&b", "Content-Type", type).expect(201);
    tenant.assertHolds("key", "a=%zz&b");
    assertThat(tenant.head("key").header("Content-Type")).isEqualTo(type);
  }

  @Test
  void valuesAreUtf8(Tenant tenant) throws IOException {
    try (RawConnection connection = tenant.connect()) {
      connection
          .request(
              "PUT", Tenant.path("key"), "Content-Length: 0", "X-Hapax-Meta-Title: ἅπαξ 🙂 voilà")
          .reply()
          .expect(201);
      assertThat(connection.request("GET", Tenant.path("key")).reply().header("X-Hapax-Meta-Title"))
          .isEqualTo("ἅπαξ 🙂 voilà");
    }
  }

  @Test
  void namesAndValuesMayHaveEightKibibytes(Tenant tenant) {
    String fits = "v".repeat(8 * KIB - 1);
    tenant.put("key", "old", "X-Hapax-Meta-N", fits).expect(201);
    tenant
        .put("key", "new", "X-Hapax-Meta-N", fits + "v")
        .expectProblem(400, "invalid", "the limit is 8192");
    assertThat(tenant.head("key").header("X-Hapax-Meta-N")).isEqualTo(fits);
  }
}
