package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectContainersIT {
  @Test
  void largeUploadsPassKafkaByAndAreKeptAndCollectedLikeAnyOther(@TempDir Path home)
      throws IOException {
    try (Server server = new Server(home).start("--direct-containers", "--shards", "2")) {
      Tenant tenant = server.admin().newTenant();
      byte[] large = Content.random(1, 40 * MIB);
      tenant.put("large", large).expect(201);
      tenant.put("again", large).expect(201);
      assertThat(server.blobBytes()).isBetween(40L * MIB, 42L * MIB);
      assertThat(
              Folders.files(server.data().resolve("kafka")).stream()
                  .filter(it -> it.toString().matches(".*segments-\\d/.*\\.log"))
                  .mapToLong(it -> it.toFile().length())
                  .sum())
          .as("bytes in the segments topic")
          .isLessThan(MIB);

      server.kill();
      server.start();
      tenant.assertHolds("again", large);
      assertThat(server.admin().scrub()).isEmpty();
      tenant.delete("large").expect(204);
      tenant.delete("again").expect(204);
      server.admin().collect();
      assertThat(server.blobBytes()).isLessThan(MIB);
    }
  }
}
