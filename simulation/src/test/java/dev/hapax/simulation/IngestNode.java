package dev.hapax.simulation;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.Room;
import dev.hapax.bridge.KeymgrClient;
import dev.hapax.ingest.accounts.Accounts;
import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.ingest.checkpoint.Checkpointer;
import dev.hapax.ingest.checkpoint.Restorer;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.collection.Collector;
import dev.hapax.ingest.collection.Scrubber;
import dev.hapax.ingest.collection.SurplusCollector;
import dev.hapax.ingest.compose.Copier;
import dev.hapax.ingest.compose.Multiparts;
import dev.hapax.ingest.download.Downloader;
import dev.hapax.ingest.download.SegmentFetcher;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.keys.KeyRotation;
import dev.hapax.ingest.repair.BackgroundMender;
import dev.hapax.ingest.repair.DamageReports;
import dev.hapax.ingest.repair.Mender;
import dev.hapax.ingest.repair.ShardWork;
import dev.hapax.ingest.split.Splitter;
import dev.hapax.ingest.transfer.TransferLimits;
import dev.hapax.ingest.upload.Uploader;
import dev.hapax.messaging.Topics;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.jobs.Node;
import dev.hapax.protocol.keys.Role;
import dev.hapax.simulation.world.SimulatedProcess;
import java.time.Duration;
import java.util.OptionalInt;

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
  final JobBook book;
  final JobRunner jobs;
  final Accounts accounts;
  final CheckpointStore checkpoints;
  final Checkpointer checkpointer;
  final Restorer restorer;
  final Collector collector;
  final Scrubber scrubber;
  final KeyRotation rotation;
  final Splitter splitter;
  final BackgroundMender backgroundMender;
  final SurplusCollector surplus;

  IngestNode(Run run, String name, Wires wires, KeymgrClient keymgr, BlobStore blobs) {
    process = run.scheduler.newProcess(name);
    this.blobs = blobs;
    enclave = new RestartableEnclave(run, Role.INGEST);
    var cluster =
        new Cluster(
            Node.newBuilder().setName(name).setRun(Bytes.randomId()).build(),
            new Topics(wires.shardPartitions(), run.setup.catalogPartitions()),
            wires::addPartitions,
            wires.toCatalog(),
            wires.toShards(),
            keymgr,
            blobs,
            Room.UNLIMITED,
            run.setup.directContainers() ? OptionalInt.of(1) : OptionalInt.empty(),
            enclave.client,
            enclave.courier(keymgr),
            new SimulatedTime(run));
    var limits = new TransferLimits(1 << 30);
    catalog = new CatalogClient(cluster, run.metrics);
    shards = new ShardClient(cluster, catalog, run.metrics);
    var work = new ShardWork(cluster, shards);
    var mender = new Mender(work, shards);
    book = new JobBook(catalog);
    var reports = new DamageReports(cluster, catalog, book);
    backgroundMender = new BackgroundMender(mender, shards);
    uploader = new Uploader(cluster, catalog, shards, limits, run.metrics);
    var fetcher = new SegmentFetcher(cluster, shards, mender, reports, run.metrics);
    downloader = new Downloader(cluster, catalog, fetcher, reports, limits, run.metrics);
    copier = new Copier(cluster, catalog, uploader, limits);
    multiparts = new Multiparts(cluster, catalog, shards, uploader, limits);
    jobs = new JobRunner(cluster, book, limits, run.metrics);
    accounts = new Accounts(cluster, catalog, book);
    checkpoints = new CheckpointStore(cluster);
    checkpointer =
        new Checkpointer(
            cluster, catalog, checkpoints, book, jobs, new Checkpointer.Grace(Duration.ofDays(1)));
    restorer = new Restorer(cluster, catalog, shards, work, checkpoints, checkpointer, book);
    collector =
        new Collector(
            cluster, catalog, shards, work, book, checkpointer, checkpoints, mender, reports);
    scrubber = new Scrubber(cluster, catalog, shards, work, book, checkpoints, mender, reports);
    surplus = new SurplusCollector(shards, work, book, checkpointer);
    splitter = new Splitter(cluster, shards, book);
    rotation = new KeyRotation(cluster, catalog, shards, work, collector);
  }
}
