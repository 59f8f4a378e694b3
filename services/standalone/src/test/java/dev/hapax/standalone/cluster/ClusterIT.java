package dev.hapax.standalone.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.hapax.host.tls.TlsFolder;
import dev.hapax.messaging.rpc.HostAuth;
import dev.hapax.messaging.rpc.RpcClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.SdkSettings;
import dev.hapax.standalone.fixture.Server;
import dev.hapax.standalone.fixture.Slow;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The services as programs of their own, on three brokers and SeaweedFS. bin/soak cluster runs the
 * long form.
 */
@Tag("cluster")
class ClusterIT {
  private static final boolean IS_SOAK = Boolean.getBoolean("hapax.soak");
  private static final Duration MAX_OUTAGE = Duration.ofSeconds(30);
  private static final String OBJECTS = "/v1/buckets/files/objects/";
  private static final byte[] NONE = new byte[0];

  private static TestCluster cluster;

  /** One on each catalog partition. */
  private static List<String> tenants;

  @BeforeAll
  static void start() throws IOException {
    cluster = new TestCluster(TestCluster.emptyHome("cluster"));
    cluster.start();
    tenants = cluster.newTenantOnEachPartition();
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  @Test
  void faultsASplitAndARollingRestartUnderLoadLoseNothing(@TempDir Path results) throws Exception {
    byte[] early = Content.random(-1, 6 * Content.MIB);
    cluster.call(tenants.getFirst(), "PUT", OBJECTS + "early", early);
    List<Faults.Outcome> outcomes = new ArrayList<>();
    JsonNode summary;
    try (var load = new GatlingLoad(cluster, results);
        var counters = new Counters(cluster, tenants)) {
      var faults = new Faults(cluster, tenants);
      for (Map.Entry<Faults.Kind, String> fault : plan()) {
        outcomes.add(faults.strike(fault.getKey(), fault.getValue()));
        System.out.println(outcomes.getLast());
      }
      cluster.job("split", "{'shards':4}");
      cluster.processes.members().stream()
          .filter(it -> it.name().matches(IS_SOAK ? "(?!seaweedfs).*" : "(dedup|ingest)-1"))
          .forEach(it -> {
            it.stop();
            it.start().awaitReady();
          });
      if (IS_SOAK) {
        cluster.job("gc", "{'graceSeconds':0}");
      }
      counters.finish();
      summary = load.finish();

      assertThat(counters.history.size()).isGreaterThan(100);
      assertThat(counters.history.anomalies()).isEmpty();
      System.out.printf("%d reads and conditional writes; %s%n", counters.history.size(), summary);
    }

    assertThat(summary.required("verified").longValue())
        .isPositive()
        .isEqualTo(summary.required("acknowledged").longValue());
    cluster.job("gc", "{'graceSeconds':0}");
    assertThat(cluster.job("scrub", "").required("damaged")).isEmpty();
    cluster.call(tenants.getFirst(), "GET", OBJECTS + "early", NONE).expect(200).expectBody(early);
    long stored = storedBytes();
    cluster.call(tenants.getLast(), "PUT", OBJECTS + "again", early);
    await("what was stored before the split to add nothing")
        .atMost(Server.PATIENCE)
        .until(() -> storedBytes() - stored < early.length / 10);
    if (IS_SOAK) {
      assertThat(outcomes)
          .allSatisfy(it ->
              assertThat(List.of(it.afterFault(), it.afterHealing()))
                  .allMatch(time -> time.compareTo(MAX_OUTAGE) <= 0));
    }
  }

  @Test
  void bothKeymgrsFollowARotationOfTheRootKey() throws IOException {
    long before = transfersOfTheRoot();

    cluster.job("rotate-root", "");

    await().atMost(Server.PATIENCE).until(() -> transfersOfTheRoot() > before);
    String token = cluster.newTenant("after-rotation", "default");
    cluster.call(token, "PUT", OBJECTS + "key", oneMebibyte());
    cluster.call(token, "GET", OBJECTS + "key", NONE).expect(200).expectBody(oneMebibyte());
    cluster.processes.members().forEach(ClusterProcess::awaitReady);
  }

  @Test
  void aRequestsIdIsInTheLogsOfEveryServiceThatItsUploadPasses() throws IOException {
    Reply put =
        cluster.call(
            tenants.getFirst(),
            "PUT",
            OBJECTS + "traced",
            Content.random(-3, Content.MIB),
            "X-Request-Id",
            "follow-me");

    assertThat(put.header("X-Request-Id")).isEqualTo("follow-me");
    Set<String> seen = new TreeSet<>();
    for (String node :
        List.of("ingest-1", "ingest-2", "dedup-1", "dedup-2", "catalog-1", "catalog-2")) {
      cluster
          .logOf(node)
          .lines()
          .filter(it -> it.contains("follow-me"))
          .map(JsonMapper.shared()::readTree)
          .forEach(it ->
              seen.add(
                  it.required("service").stringValue()
                      + " "
                      + it.required("message").stringValue().split(" ", 2)[0]));
    }
    assertThat(seen)
        .contains("ingest Serving", "ingest Writing", "dedup Applying", "catalog Applying");
  }

  @Test
  void noInternalPortAnswersAStranger(@TempDir Path other) throws IOException {
    Certificates.writeTo(other);
    Files.copy(
        cluster.folder.authority(), other.resolve("ca.crt"), StandardCopyOption.REPLACE_EXISTING);
    ByteString secret =
        Bytes.sha256(ByteString.copyFromUtf8(cluster.folder.secret("cluster-secret")));
    Optional<SSLContext> member = Optional.of(TlsFolder.mutual(cluster.folder.tls()));
    for (String node : List.of("dedup-1", "catalog-1", "keymgr-1")) {
      var address =
          new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), cluster.folder.port(node));
      try (var client = new RpcClient(address, new HostAuth(secret, member))) {
        assertThat(client.call(NONE)).isNotEmpty();
      }
      for (HostAuth stranger :
          List.of(
              new HostAuth(Bytes.random(32), member),
              new HostAuth(secret, Optional.empty()),
              new HostAuth(secret, Optional.of(TlsFolder.mutual(other))))) {
        assertThatThrownBy(() -> new RpcClient(address, stranger).call(NONE))
            .isInstanceOf(IOException.class);
      }
      cluster.askOps(node, cluster.adminToken(), "/metrics").orElseThrow().expect(401);
    }
  }

  @Test
  void aSealedObjectPassesOverTls(@TempDir Path config) {
    try (var hapax =
        new HapaxClient(
            SdkSettings.withKey(
                ClientSettings.from(
                    Map.of(
                        "XDG_CONFIG_HOME",
                        config.toString(),
                        "HAPAX_URL",
                        cluster.nextUrl().toString(),
                        "HAPAX_TOKEN",
                        tenants.getFirst(),
                        "HAPAX_CA_FILE",
                        cluster.folder.authority().toString(),
                        "HAPAX_ALLOW_SIMULATED",
                        "true"))))) {
      hapax.createBucket("sealed", BucketMode.SEALED);
      hapax.put("sealed", "key", dev.hapax.sdk.Content.ofBytes(oneMebibyte()), PutOptions.NONE);

      assertThat(SdkSettings.read(hapax, "sealed", "key")).isEqualTo(oneMebibyte());
    }
  }

  @Test
  @Slow
  void aProgramRefusesAWrongPasswordAndAnUnsafeTopic(@TempDir Path folder) throws Exception {
    Path wrong = Files.writeString(folder.resolve("wrong"), "not the password");
    assertThat(refusalOfCatalog(folder, "--kafka-password-file=" + wrong))
        .contains("Kafka refused this program");
    assertThat(refusalOfCatalog(folder, "--kafka-security=PLAINTEXT")).contains("without a login");

    setRetentionOfCommands("86400000");
    try {
      assertThat(refusalOfCatalog(folder, "--log-level=warn"))
          .contains("retention.ms of hapax.catalog.commands is 86400000 and must be -1");
    } finally {
      setRetentionOfCommands("-1");
    }
  }

  /**
   * The short form has each service, a broker, and each kind of fault once or more. Only three
   * services use the blob store.
   */
  private static List<Map.Entry<Faults.Kind, String>> plan() {
    if (!IS_SOAK) {
      return List.of(
          Map.entry(Faults.Kind.FREEZE, "catalog"),
          Map.entry(Faults.Kind.CUT_OFF, "dedup"),
          Map.entry(Faults.Kind.KILL, "keymgr"),
          Map.entry(Faults.Kind.KILL, "ingest"),
          Map.entry(Faults.Kind.FREEZE, "broker-1"));
    }
    return Stream.of(Faults.Kind.values())
        .flatMap(kind ->
            Stream.of("ingest", "dedup", "keymgr", "catalog", "broker-1", "broker-2", "broker-3")
                .limit(kind == Faults.Kind.CUT_OFF ? 3 : 7)
                .map(service -> Map.entry(kind, service)))
        .toList();
  }

  private static byte[] oneMebibyte() {
    return Content.random(-2, Content.MIB);
  }

  private static long transfersOfTheRoot() throws IOException {
    return (cluster.logOf("keymgr-1") + cluster.logOf("keymgr-2"))
        .lines()
        .filter(it -> it.contains("A peer has sent the root key"))
        .count();
  }

  private static long storedBytes() {
    return cluster.admin("GET", "stats", "").expect(200).json().required("storedBytes").longValue();
  }

  /** Starts a third catalog node with one flag changed. */
  private static String refusalOfCatalog(Path folder, String flag) throws IOException {
    List<String> own =
        List.of(
            flag, "--node=third", "--port=0", "--ops-port=0", "--state=" + folder.resolve("state"));
    List<String> command = new ArrayList<>(cluster.processes.member("catalog-1").command());
    command.removeIf(it ->
        own.stream().anyMatch(mine -> it.startsWith(mine.substring(0, mine.indexOf('=') + 1))));
    command.addAll(own);
    Path output = folder.resolve("output.txt");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      await()
          .atMost(Server.PATIENCE)
          .until(() -> !process.isAlive() || Files.readString(output).contains("has started"));
      assertThat(process.isAlive()).as("it started").isFalse();
      return Files.readString(output);
    } finally {
      process.destroyForcibly();
    }
  }

  private static void setRetentionOfCommands(String millis)
      throws ExecutionException, InterruptedException {
    try (Admin admin = cluster.kafkaAdmin()) {
      admin
          .incrementalAlterConfigs(
              Map.of(
                  new ConfigResource(ConfigResource.Type.TOPIC, "hapax.catalog.commands"),
                  List.of(
                      new AlterConfigOp(
                          new ConfigEntry("retention.ms", millis), AlterConfigOp.OpType.SET))))
          .all()
          .get();
    }
  }
}
