package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DirectContainersIT {
  @ParameterizedTest
  @CsvSource({"--shards=2, 0, 1", "--no-direct-containers, 40, 42"})
  void largeUploadsPassKafkaByUnlessToldOtherwise(
      String flag, long minKafkaMib, long maxKafkaMib, @TempDir Path home) throws IOException {
    try (Server server = new Server(home).start(flag)) {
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
          .isBetween(minKafkaMib * MIB, maxKafkaMib * MIB);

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
