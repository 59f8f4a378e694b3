package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadTrafficIT {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReadFetchesEachSegmentOnceThoughSegmentsSpanItsSteps(boolean isSlow, @TempDir Path home)
      throws IOException {
    try (Server server = isSlow ? new Server(home).withSlowBlobStore() : new Server(home)) {
      server.start("--shards", "16");
      Tenant tenant = server.admin().newTenant();
      byte[] content = Content.random(1, 48 * MIB);
      tenant.put("large", content).expect(201);

      tenant.assertHolds("large", content);

      assertThat(server.admin().metric("hapax_container_read_bytes_total"))
          .isBetween(48L * MIB, 50L * MIB);
    }
  }
}
