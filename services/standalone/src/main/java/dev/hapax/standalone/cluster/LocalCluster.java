package dev.hapax.standalone.cluster;

import static java.util.Objects.requireNonNull;

import dev.hapax.catalog.CatalogProgram;
import dev.hapax.dedup.DedupProgram;
import dev.hapax.ingest.IngestProgram;
import dev.hapax.keymgr.KeymgrProgram;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three brokers, SeaweedFS and two of each service, as processes of this machine. */
public final class LocalCluster implements AutoCloseable {
  private static final List<Integer> REPLICAS = List.of(1, 2);

  /**
   * The options for the cluster's processes.
   *
   * @param jvmFlags for each Java process, by its name
   * @param moreFlags for each service's process, by its name; they replace the cluster's own
   */
  public record Options(
      Path seaweedFs,
      Function<String, List<String>> jvmFlags,
      Function<String, Map<String, String>> moreFlags) {}

  private final ClusterFolder folder;
  private final Options options;
  private final SeaweedFs store;
  private final SequencedMap<String, ClusterProcess> members = new LinkedHashMap<>();

  public LocalCluster(ClusterFolder folder, Options options) throws IOException {
    this.folder = folder;
    this.options = options;
    store = new SeaweedFs(folder, options.seaweedFs());
    members.put(store.member().name(), store.member());
    for (int node = 1; node <= BrokerProgram.NODES; node++) {
      addBroker(node);
    }
    REPLICAS.forEach(it -> add("keymgr-" + it, KeymgrProgram.class, this::keymgrFlags));
    REPLICAS.forEach(it -> add("catalog-" + it, CatalogProgram.class, this::catalogFlags));
    REPLICAS.forEach(it -> add("dedup-" + it, DedupProgram.class, this::dedupFlags));
    REPLICAS.forEach(it -> add("ingest-" + it, IngestProgram.class, this::ingestFlags));
  }

  /** Returns when all processes are ready. They wait for each other by themselves. */
  public void start() {
    members.values().forEach(ClusterProcess::start);
    members.values().forEach(ClusterProcess::awaitReady);
  }

  public Collection<ClusterProcess> members() {
    return members.values();
  }

  public ClusterProcess member(String name) {
    return requireNonNull(members.get(name));
  }

  public ClusterFolder folder() {
    return folder;
  }

  public SeaweedFs store() {
    return store;
  }

  public List<URI> urls() {
    return REPLICAS.stream()
        .map(it -> URI.create("https://" + folder.address("ingest-" + it)))
        .toList();
  }

  public List<URI> s3Urls() {
    return REPLICAS.stream()
        .map(it -> URI.create("https://" + folder.address("ingest-" + it + "-s3")))
        .toList();
  }

  /** Stops the processes in groups, each before the ones that it depends on. */
  public void stop() {
    for (String kinds : List.of("ingest.*", "(dedup|catalog|keymgr).*", "seaweedfs|broker-1")) {
      members.values().stream()
          .filter(it -> it.name().matches(kinds))
          .map(it -> CompletableFuture.runAsync(it::stop, Thread.ofVirtual()::start))
          .toList()
          .forEach(CompletableFuture::join);
    }
    // The last brokers would wait in vain for a quorum to let them go.
    close();
  }

  /** Kills all processes. */
  @Override
  public void close() {
    members.reversed().values().forEach(ClusterProcess::close);
    store.deleteSockets();
  }

  private void addBroker(int node) {
    String name = BrokerProgram.name(node);
    // The ports and secrets are made here, so that the brokers only read them.
    int port = folder.port(name);
    folder.port(BrokerProgram.controller(node));
    List.of("kafka-cluster", "kafka-password").forEach(folder::secretFile);
    members.put(
        name,
        new ClusterProcess(
            name,
            java(
                name,
                BrokerProgram.class,
                List.of(folder.root().toString(), Integer.toString(node))),
            folder.logOf(name),
            () -> Probes.listensOn(port)));
  }

  private void add(
      String name, Class<?> program, BiConsumer<String, Map<String, Object>> ownFlags) {
    Map<String, Object> flags = new LinkedHashMap<>();
    flags.put("--node", name);
    flags.put("--port", folder.port(name));
    flags.put("--ops-port", folder.port(name + "-ops"));
    flags.put("--metrics-token-file", folder.secretFile("metrics-token"));
    flags.put("--cluster-secret-file", folder.secretFile("cluster-secret"));
    flags.put("--internal-tls", folder.tls());
    ownFlags.accept(name, flags);
    flags.putAll(options.moreFlags().apply(name));
    URI readiness = URI.create("http://" + folder.address(name + "-ops") + "/readyz");
    members.put(
        name,
        new ClusterProcess(
            name,
            java(
                name,
                program,
                flags.entrySet().stream().map(it -> it.getKey() + "=" + it.getValue()).toList()),
            folder.logOf(name),
            () -> Probes.succeeds(HttpRequest.newBuilder(readiness))));
  }

  private void keymgrFlags(String name, Map<String, Object> flags) {
    flags.put("--state", folder.root().resolve(name));
    flags.put("--peers", nodesOf("keymgr"));
    flags.put("--ingest-credential-file", folder.secretFile("ingest-credential"));
    addEnclaveAndBlobs(flags);
  }

  private void catalogFlags(String name, Map<String, Object> flags) {
    flags.put("--state", folder.root().resolve(name));
    addKafka(flags);
  }

  private void dedupFlags(String name, Map<String, Object> flags) {
    flags.put("--state", folder.root().resolve(name));
    flags.put("--keymgr", nodesOf("keymgr"));
    addKafka(flags);
    addEnclaveAndBlobs(flags);
  }

  private void ingestFlags(String name, Map<String, Object> flags) {
    flags.put("--s3-port", folder.port(name + "-s3"));
    flags.put("--tls", folder.tls());
    List.of("dedup", "catalog", "keymgr")
        .forEach(service -> flags.put("--" + service, nodesOf(service)));
    flags.put("--admin-token-file", folder.secretFile("admin-token"));
    flags.put("--ingest-credential-file", folder.secretFile("ingest-credential"));
    flags.put("--drain-delay", "1s");
    addKafka(flags);
    addEnclaveAndBlobs(flags);
  }

  private void addKafka(Map<String, Object> flags) {
    flags.put(
        "--kafka",
        IntStream.rangeClosed(1, BrokerProgram.NODES)
            .mapToObj(it -> folder.address(BrokerProgram.name(it)))
            .collect(Collectors.joining(",")));
    flags.put("--kafka-ca", folder.authority());
    flags.put("--kafka-mechanism", BrokerProgram.MECHANISM);
    flags.put("--kafka-user", BrokerProgram.USER);
    flags.put("--kafka-password-file", folder.secretFile("kafka-password"));
  }

  private void addEnclaveAndBlobs(Map<String, Object> flags) {
    flags.put("--enclave", "simulated");
    flags.put("--blob-bucket", SeaweedFs.BUCKET);
    flags.put("--blob-prefix", "cluster");
    flags.put("--blob-endpoint", store.url());
    flags.put("--blob-access-key-file", folder.secretFile("blob-access-key"));
    flags.put("--blob-secret-key-file", folder.secretFile("blob-secret-key"));
  }

  private String nodesOf(String service) {
    return REPLICAS.stream()
        .map(it -> folder.address(service + "-" + it))
        .collect(Collectors.joining(","));
  }

  private ProcessBuilder java(String name, Class<?> program, List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(options.jvmFlags().apply(name));
    command.add(program.getName());
    command.addAll(arguments);
    var builder = new ProcessBuilder(command);
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    return builder;
  }
}
