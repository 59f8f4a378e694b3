package dev.hapax.standalone;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.blobstore.Room;
import dev.hapax.bridge.KeyCourier;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.catalog.CatalogService;
import dev.hapax.dedup.DedupService;
import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.ingest.IngestService;
import dev.hapax.ingest.auth.Authenticator;
import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.ingest.checkpoint.Restorer;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.keymgr.KeymgrService;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.rpc.QueryClient;
import dev.hapax.messaging.rpc.RpcClient;
import dev.hapax.messaging.rpc.RpcServer;
import dev.hapax.messaging.streams.PartitionedService;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.jobs.Node;
import dev.hapax.protocol.keymgr.KeyState;
import dev.hapax.protocol.keys.Role;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The services of a cluster in one process. They talk through the same topics and sockets. */
final class Standalone implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Standalone.class);
  private static final int DEFAULT_SHARDS = 4;
  private static final int CATALOG_PARTITIONS = 4;

  /** Less than this is better off sharing a container with other uploads. */
  private static final int DIRECT_CONTAINER_BYTES = 1 << 20;

  /** Long: a start may have to rebuild a lost state folder, or wait for share holders. */
  private static final Duration START_TIMEOUT = Duration.ofDays(30);

  private final ServerOptions options;
  private final DataFolder folder;
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final ByteString hostSecret = Bytes.random(32);
  private final Deque<AutoCloseable> running = new java.util.concurrent.ConcurrentLinkedDeque<>();
  private volatile BooleanSupplier ready = () -> false;
  private String url = "";
  private String s3Url = "";
  private boolean simulated;

  Standalone(ServerOptions options, DataFolder folder) {
    this.options = options;
    this.folder = folder;
  }

  /** The listener hears what the operator must do, if the start has to wait for a root key. */
  void start(Consumer<String> listener) throws IOException {
    var blobs = new FileBlobStore(folder.blobs());
    folder.requireWhole(blobs, options.restore());
    var disks = new Disks(folder);
    Room room = disks.room(options.reserve(), metrics);
    if (!EmbeddedBroker.isFormatted(folder.kafka())) {
      EmbeddedBroker.format(folder.kafka());
    }
    ByteString adminTokenHash = Authenticator.hashOf(EnvFiles.adminToken(folder.adminEnv()));
    var setup = new RootKeySetup(options, folder, blobs, metrics);
    Enclaves enclaves =
        keep(setup.startEnclaves(options.image(), Role.KEYMGR, Role.DEDUP, Role.INGEST));
    NativeRocksDb.load();
    // Beside the enclaves' start, since both take seconds.
    var broker =
        new java.util.concurrent.FutureTask<>(() -> keep(new EmbeddedBroker(folder.kafka())));
    Thread.ofPlatform().name("broker-start").start(broker);
    KeymgrService keymgrService = setup.startKeymgr(enclaves);
    var keymgr = new KeymgrClient(serve(keymgrService::handle)::call);

    Kafka kafka = Waiting.get(broker, START_TIMEOUT, "the broker's start").clients();
    Topics topics = topics(kafka, blobs, disks);
    var node = new PartitionedService.Node("standalone", folder.state());
    PartitionedService catalog = keep(CatalogService.start(kafka, topics, node));

    Enclaves.Hosted forDedup = enclaves.get(Role.DEDUP, blobs);
    var shared =
        new ShardMachine.Shared(
            forDedup.client(),
            courier(forDedup, keymgr, ByteString.EMPTY),
            topics.shards(),
            options.shardSizes(),
            Clock.systemUTC(),
            metrics);
    DedupService dedup = keep(new DedupService(kafka, topics, node, shared, blobs, room));

    Enclaves.Hosted forIngest = enclaves.get(Role.INGEST, blobs);
    simulated = forIngest.client().description().getSimulated();
    var cluster =
        new Cluster(
            Node.newBuilder().setName(node.name()).setRun(Bytes.randomId()).build(),
            topics,
            way(kafka, topics.catalog(), catalog::query),
            way(kafka, topics.dedup(), dedup::query),
            keymgr,
            blobs,
            room,
            options.directContainers()
                ? OptionalInt.of(DIRECT_CONTAINER_BYTES)
                : OptionalInt.empty(),
            forIngest.client(),
            courier(forIngest, keymgr, setup.ingestCredential()),
            Time.SYSTEM);
    var settings =
        new IngestService.Settings(
            options.rest(),
            options.s3(),
            options.s3Domains(),
            adminTokenHash,
            options.upkeep(),
            () -> ready.getAsBoolean());
    IngestService ingest = keep(new IngestService(settings, cluster, metrics));
    new JvmMemoryMetrics().bindTo(metrics);
    new ProcessorMetrics().bindTo(metrics);
    url = options.url(ingest.port());
    s3Url = options.url(ingest.s3Port());

    BooleanSupplier servicesReady = () -> catalog.isReady() && dedup.isReady();
    Waiting.until(servicesReady, START_TIMEOUT, "the services to start");
    if (!ingest.restorer().establishOrWait()) {
      announce("Waiting for the catalog to be restored.", "restore", listener);
      awaitRestore(ingest.restorer());
    }
    awaitRootKey(keymgrService, listener);
    // Kafka syncs its files, but not the folder that lists its partitions.
    DurableFiles.sync(folder.kafka());
    EnvFiles.keepTenant(
        folder.tenantEnv(),
        url,
        s3Url,
        simulated
            ? "HAPAX_ALLOW_SIMULATED=true"
            : "HAPAX_CLUSTER_ID=" + Bytes.hex(keymgr.requireClusterId()),
        ingest.accounts()::accessToDefaultTenant);
    ingest.startSchedule();
    ready = servicesReady;
  }

  boolean isSimulated() {
    return simulated;
  }

  String s3Url() {
    return s3Url;
  }

  String url() {
    return url;
  }

  private void awaitRootKey(KeymgrService keymgr, Consumer<String> listener) {
    if (keymgr.state() != KeyState.READY) {
      String command = keymgr.state() == KeyState.LOCKED ? "recover" : "init";
      announce("Waiting for the root key.", command, listener);
      Waiting.until(() -> keymgr.state() == KeyState.READY, START_TIMEOUT, "the root key");
    }
  }

  private static void awaitRestore(Restorer restorer) {
    while (!restorer.isEstablished()) {
      Waiting.pause(Duration.ofMillis(250), "the restore");
    }
  }

  private void announce(String what, String command, Consumer<String> listener) {
    listener.accept(
        "%s Run `hapax admin %s` with HAPAX_URL=%s and the token in %s."
            .formatted(what, command, url, folder.adminEnv()));
  }

  private Cluster.Service way(Kafka kafka, Topics.Service service, UnaryOperator<byte[]> queries)
      throws IOException {
    return new Cluster.Service(
        keep(new CommandSender(kafka, service)), new QueryClient(List.of(serve(queries))));
  }

  private static KeyCourier courier(
      Enclaves.Hosted enclave, KeymgrClient keymgr, ByteString credential) {
    return new KeyCourier(
        enclave.client(), keymgr, keymgr::requireClusterId, credential, enclave.papers());
  }

  private Topics topics(Kafka kafka, BlobStore blobs, Disks disks) {
    try (Admin admin = kafka.admin()) {
      int shards =
          Topics.existingShards(admin)
              .orElseGet(() ->
                  CheckpointStore.shardsIn(blobs).orElse(options.shards().orElse(DEFAULT_SHARDS)));
      Refusal.require(
          shards == options.shards().orElse(shards),
          "this store was made with " + shards + " shards, and --shards cannot change that");
      var topics = new Topics(shards, CATALOG_PARTITIONS);
      topics.create(admin, kafka.replicas(), disks.smallestBytes());
      return topics;
    }
  }

  /** Puts a service on a loopback port, and returns its client. */
  private RpcClient serve(UnaryOperator<byte[]> handler) throws IOException {
    var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    return keep(
        new RpcClient(keep(new RpcServer(anyPort, hostSecret, handler)).address(), hostSecret));
  }

  private <T extends AutoCloseable> T keep(T part) {
    running.push(part);
    return part;
  }

  /** Stops what has started, last first. Nothing depends on this: a kill loses nothing either. */
  @Override
  public void close() {
    ready = () -> false;
    for (AutoCloseable part = running.poll(); part != null; part = running.poll()) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("{} did not stop cleanly", part.getClass().getSimpleName(), e);
      }
    }
  }
}
