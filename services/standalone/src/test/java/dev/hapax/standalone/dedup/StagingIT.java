package dev.hapax.standalone.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Small objects are acknowledged from the catalog's log, and reach their containers later. */
class StagingIT {
  private static final int OBJECTS = 400;
  private static final int BYTES = 16 * 1024;

  @Test
  void smallObjectsSurviveAKillAndEndUpInFewContainers(@TempDir Path home) throws IOException {
    try (Server server = new Server(home).start()) {
      Tenant tenant = server.admin().newTenant();
      for (int i = 0; i < OBJECTS; i++) {
        tenant.put("o" + i, Content.random(i, BYTES)).expect(201);
      }
      tenant.copy("copy", "o" + (OBJECTS - 1)).expect(201);
      tenant.put("again", Content.random(0, BYTES)).expect(201);
      server.kill();
      server.start();
      assertHoldsAll(tenant);

      assertThat(server.admin().stat("storedBytes")).isGreaterThan(OBJECTS * BYTES);
      assertThat(server.containers().size()).isLessThan(OBJECTS / 8);

      server.admin().collect();
      assertThat(server.admin().stat("storedBytes")).isLessThan(OBJECTS * BYTES * 11L / 10);
      assertThat(server.admin().scrub()).isEmpty();
      assertHoldsAll(tenant);
    }
  }

  private static void assertHoldsAll(Tenant tenant) {
    for (int i = 0; i < OBJECTS; i++) {
      tenant.get("o" + i).expectBody(Content.random(i, BYTES));
    }
    tenant.assertHolds("copy", Content.random(OBJECTS - 1, BYTES));
    tenant.assertHolds("again", Content.random(0, BYTES));
  }
}
