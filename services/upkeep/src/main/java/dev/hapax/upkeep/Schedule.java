package dev.hapax.upkeep;

import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.upkeep.JobRequest;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.cluster.upkeep.UpkeepSettings;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.ClusterState;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.upkeep.checkpoint.Checkpointer;
import dev.hapax.upkeep.collection.SurplusCollector;
import dev.hapax.upkeep.jobs.JobRunner;
import dev.hapax.upkeep.repair.BackgroundRepairer;
import dev.hapax.upkeep.staging.Destager;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the jobs that are due. The catalog records past jobs, so a restart delays none. */
final class Schedule {
  private static final Logger LOG = LoggerFactory.getLogger(Schedule.class);
  private static final Duration LONGEST_TICK = Duration.ofSeconds(15);
  private static final Duration SURPLUS_TICK = Duration.ofSeconds(5);
  private static final Duration STAGING_TICK = Duration.ofSeconds(1);
  private static final Duration RETRY_AFTER = Duration.ofMinutes(30);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private final Cluster cluster;
  private final UpkeepSettings settings;
  private final String nodeName;
  private final JobRunner runner;
  private final Upkeep upkeep;
  private final Checkpointer checkpointer;
  private final Destager destager;
  private final BackgroundRepairer repairer;
  private final SurplusCollector surplus;

  private final List<Thread> threads = new CopyOnWriteArrayList<>();

  Schedule(
      Cluster cluster,
      UpkeepSettings settings,
      Upkeep upkeep,
      JobRunner runner,
      Checkpointer checkpointer,
      Destager destager) {
    this.cluster = cluster;
    this.destager = destager;
    this.settings = settings;
    this.upkeep = upkeep;
    this.runner = runner;
    this.checkpointer = checkpointer;
    nodeName = cluster.node().getName();
    repairer = new BackgroundRepairer(cluster);
    surplus = new SurplusCollector(cluster, checkpointer);
  }

  /**
   * A cluster's first checkpoint is written before this returns, so that it can always be restored.
   */
  void start() {
    if (cluster.state().jobs().stream()
        .noneMatch(
            job -> job.getKind() == Job.Kind.CHECKPOINT && job.getState() == Job.State.DONE)) {
      attempt(() -> upkeep.run(new JobRequest.WriteCheckpoint()));
    }
    repeat(
        tick(),
        () -> {
          startWhatIsDue();
          repairer.step();
        });
    // The surplus has a thread of its own, since it has work for as long as uploads bring some.
    repeat(SURPLUS_TICK, this::collectSurplus);
    repeat(STAGING_TICK, this::destage);
  }

  /** Ends the jobs once no more requests come. The cluster's last node also writes a checkpoint. */
  void stop(boolean isLastNode) {
    boolean started = !threads.isEmpty();
    threads.forEach(Thread::interrupt);
    attempt(() -> Waiting.until(runner::stopAll, STOP_TIMEOUT, "the jobs to stop"));
    if (started && isLastNode) {
      attempt(() -> {
        if (checkpointer.isBehind()) {
          runner.start(checkpointer.checkpoint()).await();
        }
      });
    }
  }

  private Duration tick() {
    return Stream.of(
            LONGEST_TICK,
            settings.checkpointEvery(),
            settings.gcEvery(),
            settings.scrubEvery(),
            settings.lifecycleEvery())
        .filter(Duration::isPositive)
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  private void repeat(Duration pause, Runnable step) {
    threads.add(
        Thread.ofVirtual()
            .start(() -> {
              while (!Thread.currentThread().isInterrupted()) {
                attempt(() -> {
                  cluster.time().pause(pause);
                  step.run();
                });
              }
            }));
  }

  /** Goes on until no shard has work left. A shard that fails does not hold up the others. */
  private void collectSurplus() {
    var more = new AtomicBoolean(true);
    while (more.getAndSet(false)) {
      IntStream.range(0, surplus.shards())
          .forEach(shard -> attempt(() -> more.compareAndSet(false, surplus.step(shard))));
    }
  }

  /** Goes on until no partition has a batch that is due. */
  private void destage() {

    var more = new AtomicBoolean(true);
    var failed = false;
    while (more.getAndSet(false)) {
      for (Route partition : cluster.catalog().partitions()) {
        failed |= !attempt(() -> more.compareAndSet(false, destager.step(partition)));
      }
    }
    if (failed) {
      cluster.time().pause(SURPLUS_TICK);
    }
  }

  private void startWhatIsDue() {
    var records = cluster.catalog().jobs();
    ClusterState clusterState = records.getClusterState();
    List<Job> jobs = records.getJobsList();
    if (isDue(Job.Kind.CHECKPOINT, settings.checkpointEvery(), clusterState, jobs)
        && checkpointer.isBehind()) {
      attempt(() -> upkeep.start(new JobRequest.WriteCheckpoint()));
    }
    if (isDue(Job.Kind.LIFECYCLE, settings.lifecycleEvery(), clusterState, jobs)
        && !clusterState.getCollectionOff()) {
      attempt(() -> upkeep.start(new JobRequest.ApplyLifecycle()));
    }
    int splittingTo = clusterState.getLayout().getNext();
    if (splittingTo != 0
        && !clusterState.getCollectionOff()
        && isDue(Job.Kind.SPLIT, LONGEST_TICK, clusterState, jobs)) {
      attempt(() -> upkeep.start(new JobRequest.Split(splittingTo)));
    }
    // The scrub is tried first, or frequent cycles could keep it out for good.
    if (isDue(Job.Kind.SCRUB, settings.scrubEvery(), clusterState, jobs)) {
      attempt(() -> upkeep.start(new JobRequest.Scrub(settings.policy().bytesPerSecond())));
    }
    if (isDue(Job.Kind.GC, settings.gcEvery(), clusterState, jobs)
        && !clusterState.getCollectionOff()) {
      attempt(() -> upkeep.start(new JobRequest.Collect(settings.policy())));
    }
  }

  /** The wait counts from the end of the last job of the kind. */
  private boolean isDue(Job.Kind kind, Duration every, ClusterState clusterState, List<Job> jobs) {
    Optional<Job> last = jobs.reversed().stream().filter(job -> job.getKind() == kind).findFirst();
    boolean unfinished = last.filter(job -> job.getState() != Job.State.DONE).isPresent();
    long wait = Math.min(every.toMillis(), unfinished ? RETRY_AFTER.toMillis() : Long.MAX_VALUE);
    return every.isPositive()
        && last.map(this::millisSince)
                .orElse(Math.abs(cluster.time().millis() - clusterState.getEstablishedMillis()))
            >= wait;
  }

  /** Only the date includes downtime, but another node's date may be wrong. */
  private long millisSince(Job job) {
    return job.getSteadyMillis() == 0 || job.getNode().getName().equals(nodeName)
        ? Math.abs(cluster.time().millis() - job.getUpdatedMillis())
        : cluster.state().steadyMillis() - job.getSteadyMillis();
  }

  /** Returns whether the work succeeded. */
  private static boolean attempt(Runnable work) {
    try {
      work.run();
      return true;
    } catch (RuntimeException e) {
      boolean busy = e instanceof Refusal refusal && refusal.reason() == Reason.BUSY;
      if (!busy && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Scheduled work failed: {}", e.getMessage(), e instanceof Refusal ? null : e);
      }
      return false;
    }
  }
}
