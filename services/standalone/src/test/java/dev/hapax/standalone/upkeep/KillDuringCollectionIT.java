package dev.hapax.standalone.upkeep;

import static dev.hapax.standalone.fixture.Content.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The short form of {@code bin/soak kill}. The server's own schedule starts the jobs. */
class KillDuringCollectionIT {
  private static final String[] FLAGS = {
    "--gc-every", "1s", "--gc-grace", "0", "--checkpoint-every", "1s", "--gc-memory", "64K"
  };
  private static final List<Integer> SIZES = List.of(3 * KIB, 100 * KIB, 700 * KIB, 3000 * KIB);
  private static final int KILLS = 3;

  private final Map<String, Integer> acknowledged = new ConcurrentHashMap<>();
  private final AtomicInteger next = new AtomicInteger();

  @Test
  void nothingAcknowledgedIsLostAndAllGarbageGoesInTheEnd(@TempDir Path home) throws IOException {
    try (var server = new Server(home).start(FLAGS)) {
      Tenant tenant = server.admin().newTenant();
      var random = new Random(1);
      for (int kill = 0; kill < KILLS; kill++) {
        Duration delay = Duration.ofMillis(random.nextInt(3000));
        String state = kill == 0 ? "done" : "running";
        Concurrently.run(
            3, number -> number == 0 ? killOnceACycleIs(state, server, delay) : churn(tenant));
        server.start(FLAGS);
        acknowledged.forEach((key, content) -> tenant.assertHolds(key, content(content)));
      }
      assertThat(acknowledged).isNotEmpty();
      assertThat(server.admin().scrub()).isEmpty();

      tenant.keys("").forEach(key -> tenant.delete(key).expect(204));
      await().atMost(Server.PATIENCE).ignoreExceptions().until(() -> server.containers().isEmpty());
    }
  }

  private static boolean killOnceACycleIs(String state, Server server, Duration delay)
      throws InterruptedException {
    await()
        .atMost(Server.PATIENCE)
        .pollInterval(Duration.ofMillis(300))
        .until(() ->
            server
                .admin()
                .call("GET", "/v1/admin/jobs")
                .json()
                .required("jobs")
                .valueStream()
                .anyMatch(job ->
                    job.required("kind").stringValue().equals("gc")
                        && job.required("state").stringValue().equals(state)));
    Thread.sleep(delay);
    server.kill();
    return true;
  }

  /**
   * Few contents, mostly deleted again, so that uploads keep meeting chunks that are being
   * collected.
   */
  private boolean churn(Tenant tenant) {
    try {
      while (true) {
        int number = next.getAndIncrement();
        String key = "key" + number;
        int content = number % 7 == 0 ? number : number % 23;
        tenant.put(key, content(content)).expect(201);
        tenant.assertHolds(key, content(content));
        if (number % 7 == 0) {
          tenant.copy(key + "-copy", key).expect(201);
          acknowledged.put(key + "-copy", content);
        }
        tenant.delete(key).expect(204);
      }
    } catch (UncheckedIOException killed) {
      return true;
    }
  }

  private static byte[] content(int number) {
    return Content.random(number, SIZES.get(number % SIZES.size()));
  }
}
