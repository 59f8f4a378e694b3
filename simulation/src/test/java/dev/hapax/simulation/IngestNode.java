package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.DiskSpace;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ClusterStateClient;
import dev.hapax.cluster.ShardClient;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Copier;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.download.Download;
import dev.hapax.ingest.operations.download.Downloader;
import dev.hapax.ingest.operations.download.SegmentFetcher;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.jobs.Node;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.simulation.world.SimulatedProcess;
import dev.hapax.upkeep.checkpoint.CheckpointStore;
import dev.hapax.upkeep.checkpoint.Checkpointer;
import dev.hapax.upkeep.checkpoint.Restorer;
import dev.hapax.upkeep.collection.Collector;
import dev.hapax.upkeep.collection.Scrubber;
import dev.hapax.upkeep.collection.SurplusCollector;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.keys.KeyRotation;
import dev.hapax.upkeep.repair.BackgroundRepairer;
import dev.hapax.upkeep.split.Splitter;
import dev.hapax.upkeep.staging.Destager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** One run of an ingest node, wired as in production but for HTTP and the schedule. */
final class IngestNode {
  final SimulatedProcess process;
  final RestartableEnclave enclave;
  final BlobStore blobs;
  final CatalogClient catalog;
  final ShardClient shards;
  final Uploader uploader;
  final Downloader downloader;
  final Copier copier;
  final Multiparts multiparts;
  final ClusterStateClient stateClient;
  final JobRunner jobs;
  final Accounts accounts;
  final CheckpointStore checkpoints;
  final Checkpointer checkpointer;
  final Restorer restorer;
  final Collector collector;
  final Scrubber scrubber;
  final KeyRotation rotation;
  final Splitter splitter;
  final BackgroundRepairer backgroundRepairer;
  final SurplusCollector surplus;
  final Destager destager;
  private final Run run;

  IngestNode(
      Run run, String name, SimulatedTransport transport, KeymgrClient keymgr, BlobStore blobs) {
    this.run = run;
    process = run.scheduler.newProcess(name);
    this.blobs = blobs;
    enclave = new RestartableEnclave(run, Role.INGEST);
    var topics = new Topics(transport.shardPartitions(), run.setup.catalogPartitions());
    var time = new SimulatedTime(run);
    OptionalInt directBytes =
        run.setup.directContainers() ? OptionalInt.of(1) : OptionalInt.empty();
    catalog = new CatalogClient(topics, transport.toCatalog(), time, run.metrics);
    shards =
        new ShardClient(topics, transport.toShards(), catalog, blobs, directBytes, run.metrics);
    var cluster =
        new Cluster(
            Node.newBuilder().setName(name).setRun(Bytes.randomId()).build(),
            topics,
            transport::addPartitions,
            catalog,
            shards,
            keymgr,
            blobs,
            DiskSpace.UNLIMITED,
            enclave.client,
            enclave.keyFetcher(keymgr),
            time,
            run.metrics);
    var limits = new TransferLimits(1 << 30);
    stateClient = cluster.state();
    backgroundRepairer = new BackgroundRepairer(cluster);
    var segments = new SegmentFetcher(cluster);
    uploader = new Uploader(cluster, segments, limits);
    downloader = new Downloader(cluster, segments, limits);
    copier = new Copier(cluster, uploader, limits);
    multiparts = new Multiparts(cluster, uploader, limits);
    jobs = new JobRunner(cluster, limits::isBusy);
    accounts = new Accounts(cluster);
    checkpoints = new CheckpointStore(cluster);
    destager = new Destager(cluster);
    checkpointer = new Checkpointer(cluster, checkpoints, jobs, Duration.ofDays(1), destager);
    restorer = new Restorer(cluster, checkpoints, checkpointer);
    collector = new Collector(cluster, checkpointer, checkpoints, destager);
    scrubber = new Scrubber(cluster, checkpoints, destager);
    surplus = new SurplusCollector(cluster, checkpointer);

    splitter = new Splitter(cluster);
    rotation = new KeyRotation(cluster, collector);
  }

  Download open(Caller caller, ObjectName name) {
    CatalogResult found = downloader.find(caller, name, Optional.empty());
    return downloader.open(caller, name, found, OpenObject.newBuilder());
  }

  Uploader.Stored put(Caller tenant, String key, ByteString content) {
    return uploader.put(
        requestFor(tenant, key),
        Metadata.getDefaultInstance(),
        new SlowSource(run, content, false));
  }

  ByteString read(Caller tenant, String key, int size) {
    List<ByteString> pieces = new ArrayList<>();
    try (Download object = open(tenant, tenant.object(TenantModel.BUCKET, key))) {
      object.read(0, size, it -> pieces.add(Bytes.detach(it)));
    }
    return ByteString.copyFrom(pieces);
  }

  static Uploader.Request requestFor(Caller tenant, String key) {
    return new Uploader.Request(
        tenant,
        tenant.object(TenantModel.BUCKET, key),
        Conditions.getDefaultInstance(),
        OptionalLong.empty());
  }
}
