package dev.hapax.standalone.dedup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Slow
class SplitIT {
  private static final byte[] EARLY = Content.random(1, 12 * Content.MIB);

  @Test
  void twoSplitsKeepEveryByteAndEverySaving(@TempDir Path home) throws IOException {
    try (Server server = new Server(home).start("--shards", "2")) {
      Admin admin = server.admin();
      List<Tenant> tenants =
          Stream.of(
                  "{'policy':'exact'}",
                  "{'policy':'tuned','blowup':1}",
                  "{'policy':'estimated','threshold':100}")
              .map(it -> admin.newTenant(admin.newZone(it)))
              .toList();
      tenants.forEach(it -> it.put("early", EARLY).expect(201));
      long stored = server.blobBytes();
      admin
          .call("POST", "/v1/admin/split", "{'shards':3}")
          .expectProblem(400, "invalid", "multiple of the present 2");

      // Both begin under two shards and end under twelve.
      try (RawConnection upload = tenants.getFirst().connect();
          RawConnection download = tenants.getFirst().connect()) {
        upload
            .request("PUT", Tenant.path("across"), "Content-Length: " + EARLY.length)
            .send(Arrays.copyOf(EARLY, EARLY.length / 2));
        download.request("GET", Tenant.path("early"));
        admin.job("split", "{'shards':4}");
        admin.job("split", "{'shards':12}");
        tenants.forEach(it -> it.put("again", EARLY).expect(201));
        await()
            .atMost(Server.PATIENCE)
            .ignoreExceptions()
            .until(() -> server.blobBytes() < stored + stored / 50);
        admin.collect();
        upload.send(Arrays.copyOfRange(EARLY, EARLY.length / 2, EARLY.length)).reply().expect(201);
        download.reply().expect(200).expectBody(EARLY);
      }

      assertThat(admin.stats().required("shards"))
          .hasSize(12)
          .allMatch(it -> it.required("storedBytes").longValue() > stored / 24);
      assertThat(server.blobBytes())
          .as("once each shard has its own chunks")
          .isLessThan(stored + stored / 10);
      server.kill();
      server.start("--shards", "2");
      assertThat(admin.scrub()).isEmpty();
      tenants.forEach(it -> it.assertHolds("early", EARLY));
      tenants.getFirst().assertHolds("across", EARLY);
    }
  }
}
