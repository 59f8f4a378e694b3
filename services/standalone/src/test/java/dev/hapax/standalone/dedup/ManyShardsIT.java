package dev.hapax.standalone.dedup;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Slow
class ManyShardsIT {
  @Test
  void sixtyFourShardsShareTheWork(@TempDir Path home) throws IOException {
    try (Server server = new Server(home).start("--shards", "64")) {
      Admin admin = server.admin();
      Tenant tenant = admin.newTenant();
      byte[] content = Content.random(1, 20 * MIB);
      tenant.put("first", content).expect(201);
      long stored = admin.stat("storedBytes");
      tenant.put("second", content).expect(201);

      tenant.assertHolds("second", content);
      assertThat(admin.stat("storedBytes") - stored).isLessThan(content.length / 100);
      assertThat(admin.stats().required("shards"))
          .hasSize(64)
          .allMatch(it -> it.required("indexEntries").longValue() > 0);
    }
  }
}
