package dev.hapax.upkeep;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.upkeep.JobRequest;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.cluster.upkeep.UpkeepSettings;
import dev.hapax.protocol.catalog.Checkpoint;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.upkeep.checkpoint.CheckpointStore;
import dev.hapax.upkeep.checkpoint.Checkpointer;
import dev.hapax.upkeep.checkpoint.Restorer;
import dev.hapax.upkeep.collection.Collector;
import dev.hapax.upkeep.collection.Scrubber;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.keys.KeyRotation;
import dev.hapax.upkeep.lifecycle.LifecycleJob;
import dev.hapax.upkeep.split.Splitter;
import dev.hapax.upkeep.staging.Destager;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;

/** Connects the parts of upkeep, and turns each request into the work of a job. */
public final class UpkeepService implements Upkeep {
  public static final class Factory implements Upkeep.Factory {
    @Override
    public Upkeep create(Cluster cluster, UpkeepSettings settings, BooleanSupplier isBusy) {
      return new UpkeepService(cluster, settings, isBusy);
    }

    @Override
    public OptionalInt shardCountIn(BlobStore blobs) {
      return CheckpointStore.shardsIn(blobs);
    }
  }

  private final JobRunner runner;
  private final CheckpointStore checkpoints;
  private final Checkpointer checkpointer;
  private final Restorer restorer;
  private final Collector collector;
  private final Scrubber scrubber;
  private final LifecycleJob lifecycle;
  private final Splitter splitter;
  private final KeyRotation rotation;
  private final Schedule schedule;

  private UpkeepService(Cluster cluster, UpkeepSettings settings, BooleanSupplier isBusy) {
    runner = new JobRunner(cluster, isBusy);
    checkpoints = new CheckpointStore(cluster);
    var destager = new Destager(cluster);
    checkpointer =
        new Checkpointer(cluster, checkpoints, runner, settings.policy().grace(), destager);
    restorer = new Restorer(cluster, checkpoints, checkpointer);
    collector = new Collector(cluster, checkpointer, checkpoints, destager);
    scrubber = new Scrubber(cluster, checkpoints, destager);
    lifecycle = new LifecycleJob(cluster);
    splitter = new Splitter(cluster);
    rotation = new KeyRotation(cluster, collector);
    schedule = new Schedule(cluster, settings, this, runner, checkpointer, destager);
  }

  @Override
  public boolean establishOrWait() {
    return restorer.establishOrWait();
  }

  @Override
  public boolean isEstablished() {
    return restorer.isEstablished();
  }

  @Override
  public void startSchedule() {
    schedule.start();
  }

  @Override
  public Job start(JobRequest request) {
    return runner.start(workFor(request)).job();
  }

  @Override
  public Job run(JobRequest request) {
    return runner.runInTurn(workFor(request), () -> {});
  }

  @Override
  public int rotateKey(Tenant tenant) {
    return rotation.rotate(tenant);
  }

  @Override
  public int rotateKey(Zone zone) {
    return rotation.rotate(zone);
  }

  @Override
  public List<Checkpoint> checkpoints() {
    return checkpoints.usable();
  }

  @Override
  public void stop(boolean isLastNode) {
    schedule.stop(isLastNode);
  }

  private JobRunner.Work workFor(JobRequest request) {
    return switch (request) {
      case JobRequest.Collect(var policy) -> collector.cycle(policy);
      case JobRequest.Scrub(long bytesPerSecond) -> scrubber.scrub(bytesPerSecond);
      case JobRequest.ApplyLifecycle() -> lifecycle.work();
      case JobRequest.WriteCheckpoint() -> checkpointer.checkpoint();
      case JobRequest.Restore(var checkpoint) -> restorer.restore(checkpoint);
      case JobRequest.Split(int shards) -> splitter.splitInto(shards);
      case JobRequest.RotateRootKey() -> rotation.rotateRoot();
      case JobRequest.Reencrypt(var zone, var policy) -> rotation.reencrypt(zone, policy);
    };
  }
}
