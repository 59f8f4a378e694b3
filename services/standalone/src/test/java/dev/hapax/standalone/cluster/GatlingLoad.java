package dev.hapax.standalone.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.standalone.fixture.Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The mixed simulation, as a child process. Its clients try again, and at the end read back all
 * that was acknowledged.
 */
final class GatlingLoad implements AutoCloseable {
  private static final Path JAR = Path.of("../../load-tests/gatling/target/hapax-gatling.jar");

  private final Path folder;
  private final Process process;

  GatlingLoad(TestCluster cluster, Path folder) throws IOException {
    this.folder = folder;
    var builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-jar",
            JAR.toString(),
            "mixed",
            "--users",
            "1",
            "--size",
            "512K",
            "--pause",
            "1s",
            "--timeout",
            "20s",
            "--keep",
            "--no-report",
            "--url",
            cluster.processes.urls().stream().map(URI::toString).collect(Collectors.joining(",")),
            "--ca",
            cluster.folder.authority().toString(),
            "--until",
            folder.resolve("stop").toString(),
            "--summary",
            folder.resolve("summary.json").toString(),
            "--results",
            folder.toString());
    builder.environment().put("HAPAX_ADMIN_TOKEN", cluster.adminToken());
    process =
        builder
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output.txt").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    await()
        .atMost(Server.PATIENCE)
        .until(() -> !process.isAlive() || output().lines().anyMatch("running"::equals));
    assertThat(process.isAlive()).as(output()).isTrue();
  }

  /** Returns its summary, once it has passed. */
  JsonNode finish() throws IOException {
    Files.createFile(folder.resolve("stop"));
    await().atMost(Server.PATIENCE.multipliedBy(3)).until(() -> !process.isAlive());
    String output = output();
    assertThat(process.exitValue())
        .as(output.substring(Math.max(0, output.length() - 4000)))
        .isZero();
    return JsonMapper.shared().readTree(folder.resolve("summary.json"));
  }

  private String output() throws IOException {
    return new String(Files.readAllBytes(folder.resolve("output.txt")), UTF_8);
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
