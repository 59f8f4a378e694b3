package dev.hapax.standalone.operator;

import static dev.hapax.standalone.fixture.Content.MIB;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.RawConnection;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("contract")
@Tag("bridge")
@ExtendWith(SharedServer.class)
class ContainerTamperingIT {
  enum Damage {
    FLIP,
    TRUNCATE,
    SWAP,
    DELETE;

    void apply(Path container, Path other) throws IOException {
      byte[] bytes = Files.readAllBytes(container);
      switch (this) {
        case FLIP -> {
          bytes[bytes.length / 2] ^= 1;
          Files.write(container, bytes);
        }
        case TRUNCATE -> Files.write(container, Arrays.copyOf(bytes, bytes.length / 2));
        case SWAP -> {
          Files.write(container, Files.readAllBytes(other));
          Files.write(other, bytes);
        }
        case DELETE -> Files.delete(container);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedContainerGivesAnError(Damage damage, Server server, Tenant tenant)
      throws IOException {
    byte[] content = Content.random(1, 4 * MIB);
    List<Path> containers =
        server.containersWrittenBy(() -> tenant.put("key", content).expect(201)).stream()
            .sorted(Comparator.comparingLong(it -> -it.toFile().length()))
            .toList();
    tenant.assertHolds("key", content);

    damage.apply(containers.get(0), containers.get(1));

    tenant.assertUnreadable("key", content);
  }

  @Test
  void damageFoundAfterTheHeadersBreaksTheDownloadOff(Server server, Tenant tenant)
      throws IOException {
    byte[] content = Content.random(2, 24 * MIB);
    byte[] start = Arrays.copyOf(content, 20 * MIB);
    tenant.put("start", start).expect(201);
    Path ofTheEnd =
        Collections.max(
            server.containersWrittenBy(() -> tenant.put("key", content).expect(201)),
            Comparator.comparingLong(it -> it.toFile().length()));

    Damage.FLIP.apply(ofTheEnd, ofTheEnd);

    try (RawConnection download = tenant.connect()) {
      download.request("GET", Tenant.path("key")).replyHead().expect(200);
    }
    tenant.assertUnreadable("key", content);
    tenant.assertHolds("start", start);
  }
}
