package dev.hapax.ingest;

import com.google.protobuf.ByteString;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardClient;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.crypto.Key;
import dev.hapax.host.BlobFlags;
import dev.hapax.host.EnclaveFlags;
import dev.hapax.host.Enclaves;
import dev.hapax.host.KafkaFlags;
import dev.hapax.host.Program;
import dev.hapax.host.Quantities;
import dev.hapax.host.SecretFile;
import dev.hapax.host.WatchedBlobStore;
import dev.hapax.ingest.front.rest.node.StatusRoutes;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.rpc.AnyReplica;
import dev.hapax.messaging.rpc.EarlyReplyListener;
import dev.hapax.messaging.rpc.Peers;
import dev.hapax.messaging.rpc.QueryClient;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Node;
import dev.hapax.protocol.keys.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Ingest as a program of its own. It also makes a new cluster's topics. */
@Command(name = "hapax ingest", description = "Runs an ingest node of a cluster.")
public final class IngestProgram extends Program {
  private static final Logger LOG = LoggerFactory.getLogger(IngestProgram.class);

  @Option(
      names = "--dedup",
      required = true,
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Its nodes.")
  private List<String> dedups = new ArrayList<>();

  @Option(
      names = "--catalog",
      required = true,
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Its nodes.")
  private List<String> catalogs = new ArrayList<>();

  @Option(
      names = "--keymgr",
      required = true,
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Its nodes.")
  private List<String> keymgrs = new ArrayList<>();

  @Option(
      names = "--admin-token-file",
      required = true,
      paramLabel = "FILE",
      description = "The operator's bearer token.")
  private Path adminToken = Path.of("");

  @Option(
      names = "--ingest-credential-file",
      required = true,
      paramLabel = "FILE",
      description = "What keymgr admits this enclave by.")
  private Path ingestCredential = Path.of("");

  @Option(names = "--shards", paramLabel = "N", description = "For a new cluster: 1 to 256.")
  private int shards = 4;

  @Option(
      names = "--catalog-partitions",
      paramLabel = "N",
      description = "For a new cluster: 1 to 256. It never changes.")
  private int catalogPartitions = 4;

  @Option(names = "--kafka-replicas", paramLabel = "N", description = "For a new cluster's topics.")
  private int replicas = 3;

  @Option(
      names = "--drain-delay",
      paramLabel = "TIME",
      description = "How long it serves on after SIGTERM has made it unready.")
  private String drainDelay = "5s";

  @Option(
      names = "--drain-timeout",
      paramLabel = "TIME",
      description = "How long it then waits for running requests.")
  private String drainTimeout = "60s";

  @Mixin private IngestFlags flags = new IngestFlags();
  @Mixin private EnclaveFlags enclave = new EnclaveFlags();
  @Mixin private KafkaFlags kafkaFlags = new KafkaFlags();
  @Mixin private BlobFlags blobFlags = new BlobFlags();

  private final Upkeep.Factory upkeep =
      ServiceLoader.load(Upkeep.Factory.class).findFirst().orElseThrow();

  private IngestProgram() {
    super("ingest", 9101);
  }

  public static void main(String[] arguments) {
    run(IngestProgram::new, arguments);
  }

  @Override
  protected void start() throws IOException {
    Refusal.require(shards >= 1 && shards <= Limits.SLOTS, "--shards must be from 1 to 256");
    Refusal.require(
        catalogPartitions >= 1 && catalogPartitions <= 256,
        "--catalog-partitions must be from 1 to 256");
    Duration delay = Quantities.duration(drainDelay, "--drain-delay");
    Duration limit = Quantities.duration(drainTimeout, "--drain-timeout");
    IngestService.Settings settings = flags.settings(host());
    settings.requireFreePorts();
    var self =
        new IngestService.Host(
            Bytes.sha256(SecretFile.readStrong(adminToken, "--admin-token-file")),
            this::isReady,
            /* isAlone= */ false);
    ByteString credential = SecretFile.readStrong(ingestCredential, "--ingest-credential-file");
    Kafka kafka = kafkaFlags.clients(replicas);
    // This enclave seals nothing to its CPU, so a random sealing secret will do.
    Enclaves enclaves =
        components.add(
            new Enclaves(enclave.choice(), List.of(Role.INGEST), Bytes.random(Key.BYTES), metrics));
    WatchedBlobStore blobs = blobFlags.open(components, metrics, /* holdsKeys= */ false);
    Cluster cluster =
        connectToCluster(kafka, blobs, enclaves.get(Role.INGEST, blobs), credential, settings);

    IngestService ingest = components.add(new IngestService(settings, self, cluster, upkeep));
    components.add(() -> ingest.drain(delay, limit));
    boolean serves = retryWhileUnavailable("the catalog", ingest.upkeep()::establishOrWait);
    // The node is ready without a root key or a catalog, since it serves the commands for both.
    readyWhen(blobs::isUp);
    if (cluster.enclave().description().getSimulated()) {
      LOG.warn(StatusRoutes.SIMULATED_WARNING);
    }
    retryWhileUnavailable("the root key", cluster.keymgr()::requireClusterId);
    if (!serves) {
      retryWhileUnavailable(
          "the restore",
          () ->
              Optional.of(ingest.upkeep().isEstablished())
                  .filter(it -> it)
                  .orElseThrow(() ->
                      new Refusal(
                          Reason.NOT_READY,
                          "the bucket holds data that this catalog lacks: run hapax admin restore")));
    }
    retryWhileUnavailable(
        "the first checkpoint",
        () -> {
          ingest.startSchedule();
          return ingest;
        });
  }

  private Cluster connectToCluster(
      Kafka kafka,
      WatchedBlobStore blobs,
      Enclaves.Hosted hosted,
      ByteString credential,
      IngestService.Settings settings) {
    var keymgr = new KeymgrClient(new AnyReplica(peers("keymgr", keymgrs, "--keymgr")));
    Peers catalog = peers("catalog", catalogs, "--catalog");
    Peers dedup = peers("dedup", dedups, "--dedup");
    Topics topics =
        kafkaFlags.establishTopics(
            kafka, () -> upkeep.shardCountIn(blobs).orElse(shards), catalogPartitions);
    var catalogClient =
        new CatalogClient(topics, connect(kafka, topics.catalog(), catalog), Time.SYSTEM, metrics);
    return new Cluster(
        Node.newBuilder().setName(node()).setRun(Bytes.randomId()).build(),
        topics,
        count -> topics.growShards(kafka, count),
        catalogClient,
        new ShardClient(
            topics,
            connect(kafka, topics.dedup(), dedup),
            catalogClient,
            blobs,
            settings.directBytes(),
            metrics),
        keymgr,
        blobs,
        blobs.room(),
        hosted.client(),
        hosted.keyFetcher(keymgr, credential),
        Time.SYSTEM,
        metrics);
  }

  private Cluster.Connection connect(Kafka kafka, Topics.Service service, Peers nodes) {
    CommandSender commands =
        components.add(retryWhileUnavailable("Kafka", () -> new CommandSender(kafka, service)));
    components.add(new EarlyReplyListener(nodes, commands));
    return new Cluster.Connection(commands, new QueryClient(nodes));
  }
}
