package dev.hapax.standalone.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hapax.cluster.Route;
import dev.hapax.host.tls.TlsFolder;
import dev.hapax.standalone.files.RecoveryFiles;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import tools.jackson.databind.JsonNode;

/** A local cluster in which each service reaches the blob store through a cable of its own. */
final class TestCluster implements AutoCloseable {
  private static final int PARTITIONS = 2;
  private static final Duration ATTEMPT = Duration.ofSeconds(10);

  final ClusterFolder folder;
  final LocalCluster processes;
  private final Map<String, Cable> cables = new HashMap<>();
  private final HttpClient http;
  private final AtomicInteger turns = new AtomicInteger();

  TestCluster(Path home) throws IOException {
    folder = new ClusterFolder(home);
    List<String> jvm = Server.jvmFlagsWithClassPath();
    processes =
        new LocalCluster(folder, new LocalCluster.Options(seaweedFs(), _ -> jvm, this::flagsOf));
    http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .sslContext(TlsFolder.mutual(folder.tls()))
            .build();
    // An interrupted build must not leave them behind.
    Runtime.getRuntime().addShutdownHook(new Thread(processes::close));
  }

  /** The folder is kept after the test, for its logs. */
  static Path emptyHome(String name) throws IOException {
    Path home = Path.of("target", name).toAbsolutePath();
    if (Files.exists(home)) {
      Folders.delete(home);
    }
    return Files.createDirectories(home);
  }

  static Path seaweedFs() {
    return Path.of(
            System.getenv()
                .getOrDefault("HAPAX_SEAWEEDFS", "../../.cache/conda/seaweedfs/bin/weed"))
        .toAbsolutePath();
  }

  void start() throws IOException {
    processes.start();
    Path data = folder.root();
    ClusterSetup.prepare(
        processes,
        new RecoveryFiles(Path.of(data + "-recovery"), data, /* isChosen= */ true),
        _ -> {});
    assertThat(data.resolve("recovery")).doesNotExist();
  }

  Cable cableOf(String node) {
    return cables.get(node);
  }

  String adminToken() {
    return folder.secret("admin-token");
  }

  /** Returns its token. It has the bucket files. */
  String newTenant(String name, String zone) {
    // A first attempt whose answer was lost has taken the name.
    for (int attempt = 0; ; attempt++) {
      Reply made =
          admin(
              "POST",
              "tenants",
              "{'name':'%s%s','zone':'%s'}"
                  .formatted(name, attempt == 0 ? "" : "-" + attempt, zone));
      if (made.status() != 409) {
        String token = made.expect(201).json().required("token").stringValue();
        assertThat(call(token, "PUT", "/v1/buckets/files", new byte[0]).status()).isIn(200, 201);
        return token;
      }
    }
  }

  /** Returns their tokens, by catalog partition. */
  List<String> newTenantOnEachPartition() {
    return IntStream.range(0, PARTITIONS)
        .mapToObj(partition ->
            IntStream.iterate(0, it -> it + 1)
                .mapToObj(it -> "tenant-" + it)
                .filter(name -> Route.of(name).hash() % PARTITIONS == partition)
                .findFirst()
                .orElseThrow())
        .map(name -> newTenant(name, "default"))
        .toList();
  }

  Admin kafkaAdmin() {
    return Admin.create(
        Map.of(
            "bootstrap.servers",
            folder.address("broker-1"),
            "security.protocol",
            "SASL_SSL",
            "ssl.truststore.type",
            "PEM",
            "ssl.truststore.location",
            folder.authority().toString(),
            "sasl.mechanism",
            BrokerProgram.MECHANISM,
            "sasl.jaas.config",
            "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
                .formatted(BrokerProgram.USER, folder.secret("kafka-password"))));
  }

  /** Runs a job to its end, and returns it. */
  JsonNode job(String route, String json) {
    return admin("POST", route + "?wait=true", json).expect(200).json();
  }

  /** Single quotes in the JSON stand for double ones. */
  Reply admin(String method, String route, String json) {
    return persist(
        Server.PATIENCE,
        adminToken(),
        method,
        "/v1/admin/" + route,
        json.replace('\'', '"').getBytes(UTF_8));
  }

  /** As a client that tries again, on one node after the other. */
  Reply call(String token, String method, String target, byte[] body, String... headers) {
    return persist(ATTEMPT, token, method, target, body, headers);
  }

  URI nextUrl() {
    return processes.urls().get(turns.getAndIncrement() % 2);
  }

  /** Empty if no answer came in time, or one that says to try again. */
  Optional<Reply> attempt(
      URI node,
      Duration patience,
      String token,
      String method,
      String target,
      byte[] body,
      String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(node.resolve(target))
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .header("Authorization", "Bearer " + token);
    if (headers.length > 0) {
      request.headers(headers);
    }
    var answer = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    try {
      HttpResponse<byte[]> response = answer.get(patience.toMillis(), TimeUnit.MILLISECONDS);
      return Optional.of(
              new Reply(response.statusCode(), response.headers().map(), response.body()))
          .filter(it -> it.status() != 503);
    } catch (ExecutionException | TimeoutException e) {
      answer.cancel(true);
      return Optional.empty();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  Optional<Reply> askOps(String node, String token, String path) {
    return attempt(
        URI.create("http://" + folder.address(node + "-ops")),
        ATTEMPT,
        token,
        "GET",
        path,
        new byte[0]);
  }

  /** Of one without labels; 0 if the node does not answer. */
  double metric(String node, String name) {
    return askOps(node, folder.secret("metrics-token"), "/metrics").stream()
        .flatMap(it -> it.expect(200).text().lines())
        .filter(line -> line.startsWith(name + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
        .sum();
  }

  String logOf(String node) throws IOException {
    return new String(Files.readAllBytes(folder.logOf(node)), UTF_8);
  }

  private Reply persist(
      Duration patience,
      String token,
      String method,
      String target,
      byte[] body,
      String... headers) {
    return await(method + " " + target)
        .atMost(Server.PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .pollInSameThread()
        .until(
            () -> attempt(nextUrl(), patience, token, method, target, body, headers),
            Optional::isPresent)
        .orElseThrow();
  }

  private Map<String, String> flagsOf(String node) {
    Map<String, String> flags = new HashMap<>(Map.of("--log-level", "debug"));
    if (!node.startsWith("catalog")) {
      try {
        cables.put(node, new Cable(folder.port("seaweedfs-s3")));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      flags.put("--blob-endpoint", cables.get(node).url());
    }
    if (node.startsWith("ingest")) {
      flags.put("--shards", Integer.toString(PARTITIONS));
      flags.put("--catalog-partitions", Integer.toString(PARTITIONS));
    }
    return flags;
  }

  @Override
  public void close() throws IOException {
    processes.close();
    http.shutdownNow();
    for (Cable cable : cables.values()) {
      cable.close();
    }
  }
}
