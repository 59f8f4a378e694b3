package dev.hapax.standalone.upkeep;

import static dev.hapax.standalone.fixture.Content.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import dev.hapax.standalone.fixture.SmallDisk;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Slow
class FullDiskIT {
  @Test
  void writesGet507WhileReadsDeletesRestartsAndCollectionGoOn(@TempDir Path home)
      throws IOException {
    try (var disk = new SmallDisk(home.resolve("data"), 256);
        var server = new Server(home).on(disk).start()) {
      Admin admin = server.admin();
      Tenant tenant = admin.newTenant();
      // Four at a time, so that every container holds parts of objects that stay and that go.
      var next = new AtomicInteger();
      List<Integer> stored =
          Concurrently.run(4, _ -> fill(tenant, next)).stream()
              .flatMap(List::stream)
              .sorted()
              .toList();
      assertThat(stored.size()).as("MiB stored").isGreaterThan(120);
      // The refusal comes before the body or during it, as the last small upload left room or not.
      try (RawConnection large = tenant.connect()) {
        Reply early = large.announcePut("large", 20 * MIB).reply();
        Reply last =
            early.status() == 100 ? large.send(Content.random(1, 20 * MIB)).reply() : early;
        last.expectProblem(507, "insufficient-storage", "full");
      }

      server.kill();
      server.start();
      long full = server.blobBytes();
      for (int i = 0; i < stored.size(); i += 2) {
        tenant.assertHolds("key" + stored.get(i), content(stored.get(i)));
        tenant.delete("key" + stored.get(i)).expect(204);
      }
      admin.collect();
      assertThat(server.blobBytes()).isLessThan(full * 55 / 100);
      assertThat(admin.scrub()).isEmpty();
      for (int i = 1; i < stored.size(); i += 2) {
        tenant.assertHolds("key" + stored.get(i), content(stored.get(i)));
      }
      tenant.put("large", Content.random(1, 20 * MIB)).expect(201);
    }
  }

  private static List<Integer> fill(Tenant tenant, AtomicInteger next) {
    List<Integer> stored = new ArrayList<>();
    while (true) {
      int number = next.getAndIncrement();
      Reply reply = tenant.put("key" + number, content(number));
      if (reply.status() != 201) {
        reply.expectProblem(507, "insufficient-storage", "full");
        return stored;
      }
      stored.add(number);
    }
  }

  private static byte[] content(int number) {
    return Content.random(100L + number, MIB);
  }
}
