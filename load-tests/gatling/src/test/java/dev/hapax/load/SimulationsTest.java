package dev.hapax.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hapax.load.FakeServer.Fault;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class SimulationsTest {
  @AutoClose private final FakeServer server = new FakeServer();
  @TempDir private Path folder;

  SimulationsTest() throws IOException {}

  @Test
  void setbacksAreRetriedAndEverythingIsReadBack() throws IOException {
    server.faults.addAll(List.of(Fault.CUT, Fault.BUSY, Fault.FREEZE));
    try (Socket dead = new Socket()) {
      dead.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
      String urls = "http://127.0.0.1:" + dead.getLocalPort() + "," + server.url();
      JsonNode summary = run(0, "mixed --size 64K --duration 1ms --timeout 500ms --url " + urls);
      assertThat(server.faults).isEmpty();
      assertThat(summary.get("retries").asInt()).isGreaterThan(3);
      assertThat(summary.get("longestOperationMillis").asInt()).isGreaterThanOrEqualTo(500);
      assertThat(summary.get("verified").asInt()).isEqualTo(server.objects.size());
      assertThat(summary.get("operations").fieldNames())
          .toIterable()
          .contains("backup put", "small put", "small get", "restore get", "restore range");
      assertThat(server.tenants).isEmpty();
    }
  }

  @Test
  void aSlowTransferThatKeepsMovingIsNotGivenUp() throws IOException {
    server.faults.add(Fault.TRICKLE);
    JsonNode summary = run(0, "nightly --users 1 --size 64K --duration 1ms --timeout 900ms");
    assertThat(summary.get("longestOperationMillis").asInt()).isGreaterThan(900);
    assertThat(summary.get("retries").asInt()).isZero();
  }

  @Test
  void badReadsFailTheRunAndAreNotRetried() throws IOException {
    server.faults.addAll(List.of(Fault.FLIP, Fault.FLIP_AND_CUT, Fault.SHORTEN, Fault.BREAK));
    JsonNode summary = run(1, "nightly --users 4 --size 64K --duration 1ms");
    assertThat(summary.get("faults"))
        .extracting(JsonNode::asText)
        .containsExactly("objects read with wrong bytes: 3", "requests that failed for good: 1");
    assertThat(summary.get("retries").asInt()).isZero();
  }

  @Test
  void aLostObjectFailsTheRun() throws IOException {
    server.keyToLose = "machine-0/night-1";
    Path stop = Files.createFile(folder.resolve("stop"));
    JsonNode summary = run(1, "restore --users 1 --nights 2 --size 1K --keep --until " + stop);
    assertThat(summary.get("faults"))
        .extracting(JsonNode::asText)
        .containsExactly("objects lost: 1", "only 5 of 6 objects were read back");
    assertThat(server.tenants).hasSize(3);
  }

  @Test
  void aFloodThatSlowsTheQuietTenantFailsTheRun() throws IOException {
    server.delayWhileFlooded = Duration.ofMillis(800);
    JsonNode summary =
        run(1, "noisy --warm-up 0s --rounds 1 --duration 2s --flood 40 --max-ratio 1.2");
    assertThat(summary.get("p99FloodedMillis").asInt()).isGreaterThanOrEqualTo(800);
    assertThat(summary.get("refused").asInt()).isEqualTo(20);
    assertThat(summary.get("faults")).singleElement().asString().contains("multiplied");
  }

  @Test
  void aTargetThatStaysAwayFailsTheRun() throws IOException {
    try (Socket dead = new Socket()) {
      dead.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
      JsonNode summary =
          run(1, "small --patience 100ms --url http://127.0.0.1:" + dead.getLocalPort());
      assertThat(summary.get("failed").asInt()).isOne();
    }
  }

  private JsonNode run(int status, String command) throws IOException {
    Path summary = folder.resolve("summary.json");
    List<String> arguments = new ArrayList<>(List.of(command.split(" ")));
    arguments.addAll(List.of("--no-report", "--results=" + folder, "--summary=" + summary));
    var environment = Map.of("HAPAX_URL", server.url(), "HAPAX_ADMIN_TOKEN", "admin");
    assertThat(Main.run(environment, arguments.toArray(String[]::new))).isEqualTo(status);
    return new ObjectMapper().readTree(summary.toFile());
  }
}
