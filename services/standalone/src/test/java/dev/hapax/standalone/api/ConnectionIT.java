package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("contract")
@ExtendWith(SharedServer.class)
class ConnectionIT {
  private static final String KEY = Tenant.path("key");

  /** With its heap, the server has 256 turns each way and 128 MiB for uploads. */
  private static final int MORE_THAN_THE_TURNS = 300;

  @Test
  void aConnectionOutlivesErrorsAndAnswersWithoutABody(Tenant tenant) throws IOException {
    String etag = tenant.put("key", "hello").header("ETag");
    try (RawConnection connection = tenant.connect()) {
      connection.request("GET", "/nowhere").reply().expect(404);
      connection.request("GET", KEY + "%zz").reply().expect(400);
      connection
          .request("PUT", KEY, "If-None-Match: *", "Content-Length: " + MIB)
          .send(new byte[MIB])
          .reply()
          .expect(412);
      connection.request("GET", KEY, "Range: bytes=9-").reply().expect(416);
      connection.request("HEAD", KEY + "-missing").replyHead().expect(404);
      connection.request("HEAD", KEY).replyHead().expect(200);
      connection.request("GET", KEY, "If-None-Match: " + etag).replyHead().expect(304);
      assertThat(connection.request("GET", KEY).reply().expect(200).text()).isEqualTo("hello");
    }
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrderAfterAHalfClose(Tenant tenant) throws IOException {
    try (RawConnection connection = tenant.connect()) {
      connection
          .request("PUT", KEY, "Content-Length: 5")
          .send("hello")
          .request("GET", KEY)
          .halfClose();
      connection.reply().expect(201);
      assertThat(connection.reply().expect(200).text()).isEqualTo("hello");
      assertThat(connection.isClosedByServer()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({"missing, 5, 404", "files, 1001, 403", "files, 9000000000000000, 413"})
  void aHopelessUploadIsRefusedBeforeItsBodyIsSent(
      String bucket, long size, int status, Admin admin) throws IOException {
    try (RawConnection upload = admin.newTenantWithQuota(1000).connect()) {
      upload
          .request(
              "PUT",
              "/v1/buckets/" + bucket + "/objects/key",
              "Content-Length: " + size,
              "Expect: 100-continue")
          .reply()
          .expect(status);
      assertThat(upload.isClosedByServer()).isTrue();
    }
  }

  @Test
  void abandonedUploadsGiveBackTheirTurnsAndMemory(Tenant tenant) throws IOException {
    byte[] part = new byte[800 * KIB];
    for (int i = 0; i < MORE_THAN_THE_TURNS; i++) {
      try (RawConnection upload = tenant.connect().beginPut("key", MIB)) {
        upload.send(part);
      }
      try (RawConnection upload = tenant.connect().beginPut("key", MIB)) {
        upload.send("x").resetOnClose();
      }
    }
    byte[] content = Content.random(1, 20 * MIB);
    tenant.put("key", content).expect(201);
    tenant.assertHolds("key", content);
  }

  @Test
  void abandonedDownloadsGiveBackTheirTurns(Tenant tenant) throws IOException {
    // More than the sockets' buffers take.
    byte[] content = new byte[7 * MIB];
    tenant.put("key", content).expect(201);
    for (int i = 0; i < MORE_THAN_THE_TURNS; i++) {
      try (RawConnection download = tenant.connect()) {
        download.request("GET", KEY).replyHead().expect(200);
      }
    }
    tenant.assertHolds("key", content);
  }
}
