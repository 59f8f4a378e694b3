package dev.hapax.standalone.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Shell;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class RunningOutIT {
  private static final int FILES = 1024;

  @TempDir Path home;

  @Test
  void idleConnectionsNeitherEndTheServerNorKeepClientsOutAndRunningOutOfFilesIsExplained()
      throws IOException {
    List<Socket> idle = new ArrayList<>();
    try (var server = new Server(home).withOpenFileLimit(FILES)) {
      Tenant tenant = server.start().admin().newTenant();
      long pid = server.process().pid();
      for (URI port : List.of(server.url(), server.s3Url())) {
        for (int i = 0; i < 700; i++) {
          idle.add(new Socket(port.getHost(), port.getPort()));
        }
      }

      // The client's own idle connection has made way too, so it may have to try again.
      await()
          .atMost(Server.PATIENCE)
          .failFast(() -> !server.process().isAlive())
          .ignoreException(UncheckedIOException.class)
          .until(() -> tenant.call("GET", "/v1/usage").status() == 200);
      byte[] data = Content.random(1, 4 * Content.MIB);
      tenant.put("key", data).expect(201);
      tenant.assertHolds("key", data);
      try (Stream<Path> files = Files.list(Path.of("/proc/" + pid + "/fd"))) {
        assertThat(files.count()).isLessThan(FILES * 3 / 4);
      }

      new Shell(home).run("prlimit --nofile=3 --pid " + pid);
      await().atMost(Server.PATIENCE).until(() -> !server.process().isAlive());
      assertThat(server.output().lines().filter(it -> it.startsWith("hapax: ")))
          .isNotEmpty()
          .allMatch(it -> it.contains("the server stops") && it.contains("Too many open files"));
    } finally {
      for (Socket socket : idle) {
        socket.close();
      }
    }
  }
}
