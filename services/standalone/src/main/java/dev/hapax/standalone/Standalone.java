package dev.hapax.standalone;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.blobstore.DurableFiles;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.catalog.CatalogService;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardClient;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.dedup.DedupService;
import dev.hapax.dedup.shard.ShardMachine;
import dev.hapax.host.Components;
import dev.hapax.host.Enclaves;
import dev.hapax.host.Jvm;
import dev.hapax.host.NativeRocksDb;
import dev.hapax.ingest.IngestService;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.keymgr.KeymgrService;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.Kafka;
import dev.hapax.messaging.SteadyClock;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.Waiting;
import dev.hapax.messaging.rpc.AnyReplica;
import dev.hapax.messaging.rpc.EarlyReplyListener;
import dev.hapax.messaging.rpc.HostAuth;
import dev.hapax.messaging.rpc.Peers;
import dev.hapax.messaging.rpc.QueryClient;
import dev.hapax.messaging.rpc.RpcServer;
import dev.hapax.messaging.streams.PartitionedService;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.jobs.Node;
import dev.hapax.protocol.keymgr.KeyState;
import dev.hapax.protocol.keys.Role;
import dev.hapax.standalone.files.EnvFiles;
import dev.hapax.standalone.kafka.EmbeddedBroker;
import dev.hapax.standalone.kafka.KafkaNode;
import dev.hapax.upkeep.UpkeepService;
import dev.hapax.upkeep.checkpoint.CheckpointStore;
import dev.hapax.upkeep.split.ShardCounts;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;

/** The services of a cluster in one process. They talk through the same topics and sockets. */
final class Standalone implements AutoCloseable {

  private static final int DEFAULT_SHARDS = 4;
  private static final int CATALOG_PARTITIONS = 4;

  /** The timeout is long, since a start may have to rebuild its state or wait for share holders. */
  private static final Duration START_TIMEOUT = Duration.ofDays(30);

  private final ServerOptions options;
  private final DataFolder folder;
  private final PrometheusMeterRegistry metrics = Jvm.newMetrics();
  private final HostAuth auth = new HostAuth(Bytes.random(32), Optional.empty());
  private final Components components = new Components();
  private volatile BooleanSupplier ready = () -> false;
  private String url = "";
  private String s3Url = "";
  private boolean simulated;

  Standalone(ServerOptions options, DataFolder folder) {
    this.options = options;
    this.folder = folder;
  }

  /** The listener hears what the operator must do about the root key and its shares. */
  void start(BlobStore blobs, Consumer<String> listener) throws IOException {
    folder.requireComplete(blobs, options.restore());
    var disks = new Disks(folder);
    DiskSpace room = disks.room(options.reserve(), metrics);
    if (!KafkaNode.isFormatted(folder.kafka())) {
      EmbeddedBroker.format(folder.kafka());
    }
    ByteString adminTokenHash = Authenticator.hashOf(EnvFiles.adminToken(folder.adminEnv()));
    var setup = new RootKeySetup(options, folder, blobs, metrics);
    Enclaves enclaves =
        keep(setup.startEnclaves(options.enclave().image(), Role.KEYMGR, Role.DEDUP, Role.INGEST));
    NativeRocksDb.load();
    // The broker starts while the enclaves do, since both take seconds.
    var broker = new FutureTask<>(() -> keep(new EmbeddedBroker(folder.kafka())));
    Thread.ofPlatform().name("broker-start").start(broker);
    KeymgrService keymgrService = setup.startKeymgr(enclaves, listener);
    var keymgr = new KeymgrClient(new AnyReplica(serve("keymgr", keymgrService::handle)));

    Kafka kafka = Waiting.get(broker, START_TIMEOUT, "the broker's start").clients();
    Topics topics = topics(kafka, blobs, disks);
    var node = new PartitionedService.Node("standalone", folder.state(), 0, /* isAlone= */ true);
    PartitionedService catalog = keep(CatalogService.start(kafka, topics, node));

    Enclaves.Hosted forDedup = enclaves.get(Role.DEDUP, blobs);
    var shared =
        new ShardMachine.Shared(
            forDedup.client(),
            forDedup.keyFetcher(keymgr, ByteString.EMPTY),
            topics.shards(),
            options.shardSizes(),
            SteadyClock.UTC,
            metrics);
    var toShards = keep(new CommandSender(kafka, topics.dedup()));
    DedupService dedup =
        keep(new DedupService(kafka, topics, node, shared, blobs, () -> true, room, toShards));

    Enclaves.Hosted forIngest = enclaves.get(Role.INGEST, blobs);
    simulated = forIngest.client().description().getSimulated();
    var toCatalog = keep(new CommandSender(kafka, topics.catalog()));
    var catalogClient =
        new CatalogClient(
            topics, connect("catalog", toCatalog, catalog::query), Time.SYSTEM, metrics);
    var cluster =
        new Cluster(
            Node.newBuilder().setName(node.name()).setRun(Bytes.randomId()).build(),
            topics,
            count -> topics.growShards(kafka, count),
            catalogClient,
            new ShardClient(
                topics,
                connect("dedup", toShards, dedup::query),
                catalogClient,
                blobs,
                options.ingest().directBytes(),
                metrics),
            keymgr,
            blobs,
            room,
            forIngest.client(),
            forIngest.keyFetcher(keymgr, setup.ingestCredential()),
            Time.SYSTEM,
            metrics);
    var host =
        new IngestService.Host(adminTokenHash, () -> ready.getAsBoolean(), /* isAlone= */ true);
    IngestService ingest =
        keep(new IngestService(options.ingest(), host, cluster, new UpkeepService.Factory()));
    url = options.ingest().url(ingest.port());
    s3Url = options.ingest().url(ingest.s3Port());

    BooleanSupplier servicesReady = () -> catalog.isReady() && dedup.isReady();
    Waiting.until(servicesReady, START_TIMEOUT, "the services to start");
    if (!ingest.upkeep().establishOrWait()) {
      announce("Waiting for the catalog to be restored.", "restore", listener);
      awaitRestore(ingest.upkeep());
    }
    awaitRootKey(keymgrService, listener);
    options.recovery().reminder(keymgr).ifPresent(listener);
    // Kafka syncs its files, but not the folder that lists its partitions.
    DurableFiles.sync(folder.kafka());
    EnvFiles.writeTenant(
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

  private static void awaitRestore(Upkeep upkeep) {
    while (!upkeep.isEstablished()) {
      Waiting.pause(Duration.ofMillis(250), "the restore");
    }
  }

  private void announce(String what, String command, Consumer<String> listener) {
    listener.accept(
        "%s Run `hapax admin %s` with HAPAX_URL=%s and the token in %s."
            .formatted(what, command, url, folder.adminEnv()));
  }

  private Cluster.Connection connect(
      String name, CommandSender commands, UnaryOperator<byte[]> queries) throws IOException {
    Peers nodes = serve(name, queries);
    keep(new EarlyReplyListener(nodes, commands));
    return new Cluster.Connection(commands, new QueryClient(nodes));
  }

  private Topics topics(Kafka kafka, BlobStore blobs, Disks disks) {
    try (Admin admin = kafka.admin()) {
      Topics topics =
          Topics.createOrUpdate(
              admin,
              () -> CheckpointStore.shardsIn(blobs).orElse(options.shards().orElse(DEFAULT_SHARDS)),
              CATALOG_PARTITIONS,
              kafka.replicas(),
              disks.smallestBytes());
      // A start script goes on naming the first count after a split.
      int asked = options.shards().orElse(topics.shards());
      Refusal.require(
          asked == topics.shards() || ShardCounts.in(blobs).contains(asked),
          "this store was made with "
              + topics.shards()
              + " shards, and --shards cannot change that; `hapax admin split` can");
      return topics;
    }
  }

  /** Puts a service on a loopback port, and returns its client. */
  private Peers serve(String name, UnaryOperator<byte[]> handler) throws IOException {
    var anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    return keep(
        new Peers(name, List.of(keep(new RpcServer(anyPort, auth, handler)).address()), auth));
  }

  private <T extends AutoCloseable> T keep(T part) {
    return components.add(part);
  }

  @Override
  public void close() {
    ready = () -> false;
    components.close();
  }
}
