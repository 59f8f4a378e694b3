package dev.hapax.standalone.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SharedServer.class)
class StartUpIT {
  @Test
  void theGreetingIsShortAndItsCommandsWork(Server server, @TempDir Path folder) throws Exception {
    List<String> lines = server.greeting().lines().toList();
    assertThat(lines).hasSizeLessThanOrEqualTo(7);
    String commands =
        lines.stream().filter(it -> it.startsWith("  ")).collect(Collectors.joining("\n"));
    String guardedCurl = "curl() { command curl -q --fail --max-time 60 --noproxy '*' \"$@\"; }\n";
    Path printed = folder.resolve("printed");
    Process bash =
        new ProcessBuilder("bash", "-ec", guardedCurl + commands)
            .redirectErrorStream(true)
            .redirectOutput(printed.toFile())
            .start();

    assertThat(bash.waitFor(Server.PATIENCE)).isTrue();
    assertThat(bash.exitValue()).as(Files.readString(printed)).isZero();
    Client client = new Client(server, server.variable("tenant.env", "HAPAX_TOKEN"));
    assertThat(client.call("GET", "/v1/buckets/demo/objects/hello.txt").expect(200).text())
        .isEqualTo("hello\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"admin.env", "tenant.env", "keys/root.sealed", "keys/ingest.credential"})
  void secretsAreOwnerOnly(String file, Server server) throws IOException {
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(server.data().resolve(file))))
        .isEqualTo("rw-------");
  }

  @Test
  void aPortInUseIsRefused(Server running, @TempDir Path home) throws IOException {
    String port = Integer.toString(running.url().getPort());
    assertThat(new Server(home).refusedStart("--port", port))
        .hasLineCount(1)
        .contains("cannot listen on port " + port, "--port");
  }

  @Test
  void aSecondServerOnOneFolderIsRefused(Server server, Tenant tenant) throws IOException {
    assertThat(server.refusedStart())
        .hasLineCount(1)
        .contains("another server is already using " + server.data());
    tenant.put("key", "the first one goes on").expect(201);
  }

  @ParameterizedTest
  @CsvSource({
    "--shards, 0",
    "--shards, 257",
    "--top-k, -1",
    "--table-memory, 64M",
    "--port, 65536"
  })
  void aFlagOutOfRangeIsRefused(String flag, String value, @TempDir Path home) throws IOException {
    assertThat(new Server(home).refusedStart(flag, value))
        .hasLineCount(1)
        .contains(flag + " must be from");
  }
}
