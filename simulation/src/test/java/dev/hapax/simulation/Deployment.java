package dev.hapax.simulation;

import dev.hapax.catalog.CatalogMachine;
import dev.hapax.catalog.CatalogQueries;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.simulation.world.PowerCutDisk;
import dev.hapax.simulation.world.SimulatedLog;
import dev.hapax.simulation.world.SimulatedProcess;
import dev.hapax.upkeep.split.ShardCounts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The disk, the logs and the processes that run now. A restart takes no time. */
final class Deployment {
  final PowerCutDisk disk = new PowerCutDisk();
  final SimulatedLog catalog;
  final SimulatedLog shards;
  final SegmentTopic segments;
  final List<IngestNode> ingest = new ArrayList<>();
  KeymgrNode keymgr;
  DedupNode dedup;

  private final Run run;
  private final SimulatedTransport transport;
  private SimulatedBlobStore storage;
  private boolean booting;

  Deployment(Run run) {
    this.run = run;
    transport = new SimulatedTransport(run, this);
    SeedParameters setup = run.setup;
    catalog =
        new SimulatedLog(
            run.scheduler,
            "catalog",
            setup.catalogPartitions(),
            (_, state) -> new CatalogMachine(state));
    shards =
        new SimulatedLog(
            run.scheduler, "shards", setup.shards(), (shard, state) -> dedup.machine(shard, state));
    catalog.requireRepeatableReplies();
    for (SimulatedLog log : logs()) {
      log.setMaintenancePeriod(Duration.ofSeconds(10));
      log.faults().setLongDelay(run.oneIn(2) ? Run.LONGEST_DELAY : setup.pace().multipliedBy(10));
    }
    segments = new SegmentTopic(run, shards);
    boot();
  }

  List<SimulatedLog> logs() {
    return List.of(catalog, shards);
  }

  boolean isBooting() {
    return booting;
  }

  void onAnyNode(Consumer<IngestNode> work) {
    IngestNode node = run.pick(ingest);
    run.runIn(node.process, () -> work.accept(node));
  }

  <T> T askAnyNode(Function<IngestNode, T> work) {
    IngestNode node = run.pick(ingest);
    return run.callIn(node.process, () -> work.apply(node));
  }

  /** Reads the answered state without a step, so without any effect on the run. */
  CatalogResult peek(int partition, CatalogQuery.Builder query) {
    byte[] answer =
        CatalogQueries.answer(
            catalog.answered(partition), Bytes.wrap(Format.CATALOG_QUERY.encode(query.build())));
    return Format.CATALOG_RESULT.decodeReply(answer, CatalogResult.parser());
  }

  void restartIngest(int number) {
    ingest.get(number).process.kill();
    ingest.set(number, startIngest(number));
  }

  void restartDedup() {
    dedup.process.kill();
    startDedup();
    shards.crash();
  }

  /** As kill -9 of standalone: what was not synced stays, until the next power cut. */
  void restartAll() {
    killAll();
    boot();
  }

  void cutPower() {
    killAll();
    disk.cutPower(run.random);
    segments.loseSome();
    boot();
  }

  void loseAllButBlobsAndKeys() {
    logs().forEach(SimulatedLog::wipe);
    segments.loseAll();
    // New topics get the count that the blob store tells.
    ShardCounts.in(storage.direct()).forEach(shards::grow);
    cutPower();
  }

  void slowDownReads(Duration each) {
    storage.readTime = each;
  }

  private void killAll() {
    ingest.forEach(node -> node.process.kill());
    ingest.clear();
    List.of(dedup.process, keymgr.process, storage.process).forEach(SimulatedProcess::kill);
    logs().forEach(SimulatedLog::crash);
  }

  private void boot() {
    booting = true;
    try {
      storage = new SimulatedBlobStore(run, disk);
      keymgr = new KeymgrNode(run, disk, storage);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    booting = false;
    startDedup();
    IntStream.range(0, run.setup.ingestNodes()).forEach(number -> ingest.add(startIngest(number)));
  }

  private void startDedup() {
    dedup =
        new DedupNode(
            run, shards.partitions(), keymgr.client, storage, transport.toShards().commands());
    segments.consumeIn(dedup.process, storage);
  }

  private IngestNode startIngest(int number) {
    return new IngestNode(run, "ingest-" + number, transport, keymgr.client, storage);
  }
}
