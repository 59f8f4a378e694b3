package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** However an upload breaks, the object that it would replace stays. */
@Tag("contract")
@ExtendWith(SharedServer.class)
class BrokenUploadIT {
  private static final String OLD = "0123456789";
  private static final String CHUNKED = "Transfer-Encoding: chunked";

  private final Tenant tenant;

  BrokenUploadIT(Tenant tenant) {
    this.tenant = tenant;
    tenant.put("key", OLD).expect(201);
  }

  @Test
  void aBodyCutOffByAClose() throws IOException {
    // The count of finished requests tells when the server has noticed.
    String refused =
        "hapax_http_requests_seconds_count{route=\"PUT /v1/buckets/{bucket}/objects/{key}\",status=\"400\"}";
    Admin admin = tenant.server().admin();
    tenant.put("", "makes the metric exist").expect(400);
    long before = admin.metric(refused);
    try (RawConnection upload = tenant.connect().beginPut("key", 100)) {
      upload.send(new byte[50]);
    }
    await().atMost(Server.PATIENCE).until(() -> admin.metric(refused) > before);
    tenant.assertHolds("key", OLD);
  }

  @ParameterizedTest
  @CsvSource({"100, 0", "100, 50", "3000000, 2999999"})
  void aBodyCutOffByAHalfClose(int announced, int sent) throws IOException {
    try (RawConnection upload = tenant.connect()) {
      upload
          .request("PUT", Tenant.path("key"), "Content-Length: " + announced)
          .send(new byte[sent]);
      upload.halfClose().reply().expectProblem(400, "invalid", "cut off");
      assertThat(upload.isClosedByServer()).isTrue();
    }
    tenant.assertHolds("key", OLD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"5\r\nhello\r\n", "5\r\nhel", "5\r\nhello\r\n0"})
  void aChunkedBodyWithoutItsLastChunk(String body) throws IOException {
    try (RawConnection upload = tenant.connect()) {
      upload
          .request("PUT", Tenant.path("key"), CHUNKED)
          .send(body)
          .halfClose()
          .reply()
          .expectProblem(400, "invalid", "last chunk");
    }
    tenant.assertHolds("key", OLD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"5\r\nhello\r\nzz\r\nworld\r\n0\r\n\r\n", "3\r\nhello\r\n0\r\n\r\n"})
  void aMalformedChunk(String body) throws IOException {
    for (boolean reading : List.of(false, true)) {
      try (RawConnection upload = tenant.connect()) {
        if (reading) {
          upload
              .request("PUT", Tenant.path("key"), CHUNKED, "Expect: 100-continue")
              .replyHead()
              .expect(100);
        } else {
          upload.request("PUT", Tenant.path("key"), CHUNKED);
        }
        upload.send(body).reply().expectProblem(400, "invalid", "chunk");
        assertThat(upload.isClosedByServer()).isTrue();
      }
      tenant.assertHolds("key", OLD);
    }
  }

  @Test
  void theBlobStoreFailsAndRecovers() throws IOException {
    byte[] content = Content.random(1, 2 * MIB);
    Path drafts = tenant.server().data().resolve("blobs/.drafts");
    Path away = drafts.resolveSibling(".away");
    try (RawConnection upload = tenant.connect().beginPut("key", content.length)) {
      upload.send(Arrays.copyOf(content, MIB));
      // Unlike taking permissions away, this also stops root.
      Files.move(drafts, away);
      try {
        upload
            .send(Arrays.copyOfRange(content, MIB, content.length))
            .reply()
            .expectProblem(503, "unavailable", "blob store");
        tenant.assertHolds("key", OLD);
      } finally {
        Files.move(away, drafts);
      }
    }
    tenant.put("key", content).expect(200);
    tenant.assertHolds("key", content);
  }
}
