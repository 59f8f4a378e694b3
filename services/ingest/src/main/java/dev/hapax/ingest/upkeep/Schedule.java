package dev.hapax.ingest.upkeep;

import dev.hapax.ingest.checkpoint.Checkpointer;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.collection.Collector;
import dev.hapax.ingest.collection.Scrubber;
import dev.hapax.ingest.collection.SurplusCollector;
import dev.hapax.ingest.expiry.LifecycleJob;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.repair.BackgroundMender;
import dev.hapax.ingest.split.Splitter;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.Ledger;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts the jobs that are due. When each last ran is in the catalog, so restarts do not put them
 * off.
 */
public final class Schedule {
  private static final Logger LOG = LoggerFactory.getLogger(Schedule.class);
  private static final Duration LONGEST_TICK = Duration.ofSeconds(15);
  private static final Duration SURPLUS_TICK = Duration.ofSeconds(5);
  private static final Duration RETRY_AFTER = Duration.ofMinutes(30);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  private final UpkeepSettings settings;
  private final Time time;
  private final String nodeName;
  private final JobBook book;
  private final JobRunner runner;
  private final Collector collector;
  private final Scrubber scrubber;
  private final LifecycleJob lifecycle;
  private final Checkpointer checkpointer;
  private final Splitter splitter;
  private final BackgroundMender mender;
  private final SurplusCollector surplus;
  private final Thread thread = Thread.ofVirtual().unstarted(this::run);

  /** Apart, since it has work for as long as uploads bring some. */
  private final Thread surplusThread = Thread.ofVirtual().unstarted(this::collectSurplus);

  public Schedule(
      UpkeepSettings settings,
      Cluster cluster,
      JobBook book,
      JobRunner runner,
      Collector collector,
      Scrubber scrubber,
      LifecycleJob lifecycle,
      Checkpointer checkpointer,
      Splitter splitter,
      BackgroundMender mender,
      SurplusCollector surplus) {
    this.surplus = surplus;
    this.splitter = splitter;
    this.settings = settings;
    time = cluster.time();
    nodeName = cluster.node().getName();
    this.book = book;
    this.runner = runner;
    this.collector = collector;
    this.scrubber = scrubber;
    this.lifecycle = lifecycle;
    this.checkpointer = checkpointer;
    this.mender = mender;
  }

  /**
   * A cluster's first checkpoint is written before this returns, so that it can always be restored.
   */
  public void start() {
    if (book.jobs().stream()
        .noneMatch(
            job -> job.getKind() == Job.Kind.CHECKPOINT && job.getState() == Job.State.DONE)) {
      attempt(() -> runner.runInTurn(checkpointer.checkpoint(), () -> {}));
    }
    thread.start();
    surplusThread.start();
  }

  /**
   * For a clean stop, once no more requests come: ends the jobs. The cluster's last node also
   * writes a checkpoint.
   */
  public void stop(boolean isLastNode) {
    boolean started = thread.isAlive();
    thread.interrupt();
    surplusThread.interrupt();
    attempt(() -> Waiting.until(runner::stopAll, STOP_TIMEOUT, "the jobs to stop"));
    if (started && isLastNode) {
      attempt(() -> {
        if (checkpointer.isBehind()) {
          runner.start(checkpointer.checkpoint()).await();
        }
      });
    }
  }

  private void run() {
    Duration tick =
        Stream.of(
                LONGEST_TICK,
                settings.checkpointEvery(),
                settings.gcEvery(),
                settings.scrubEvery(),
                settings.lifecycleEvery())
            .filter(Duration::isPositive)
            .min(Comparator.naturalOrder())
            .orElseThrow();
    while (!Thread.currentThread().isInterrupted()) {
      attempt(() -> {
        time.pause(tick);
        startWhatIsDue();
        mender.step();
      });
    }
  }

  private void collectSurplus() {
    while (!Thread.currentThread().isInterrupted()) {
      attempt(() -> {
        time.pause(SURPLUS_TICK);
        for (boolean more = true; more; ) {
          more = stepOnEveryShard();
        }
      });
    }
  }

  /** Returns whether work is left. A shard that fails does not hold up the others. */
  private boolean stepOnEveryShard() {
    var more = new AtomicBoolean();
    IntStream.range(0, surplus.shards())
        .forEach(shard -> attempt(() -> more.compareAndSet(false, surplus.step(shard))));
    return more.get();
  }

  private void startWhatIsDue() {
    Ledger ledger = book.ledger();
    List<Job> jobs = book.jobs();
    if (isDue(Job.Kind.CHECKPOINT, settings.checkpointEvery(), ledger, jobs)
        && checkpointer.isBehind()) {
      attempt(() -> runner.start(checkpointer.checkpoint()));
    }
    if (isDue(Job.Kind.LIFECYCLE, settings.lifecycleEvery(), ledger, jobs)
        && !ledger.getCollectionOff()) {
      attempt(() -> runner.start(lifecycle.work()));
    }
    int splittingTo = ledger.getLayout().getNext();
    if (splittingTo != 0
        && !ledger.getCollectionOff()
        && isDue(Job.Kind.SPLIT, LONGEST_TICK, ledger, jobs)) {
      attempt(() -> runner.start(splitter.splitInto(splittingTo)));
    }
    // The rarer one first, or frequent cycles could keep it out for good.
    if (isDue(Job.Kind.SCRUB, settings.scrubEvery(), ledger, jobs)) {
      attempt(() -> runner.start(scrubber.scrub(settings.policy().bytesPerSecond())));
    }
    if (isDue(Job.Kind.GC, settings.gcEvery(), ledger, jobs) && !ledger.getCollectionOff()) {
      attempt(() -> runner.start(collector.cycle(settings.policy())));
    }
  }

  /** The wait counts from the end of the last job of the kind. */
  private boolean isDue(Job.Kind kind, Duration every, Ledger ledger, List<Job> jobs) {
    Optional<Job> last = jobs.reversed().stream().filter(job -> job.getKind() == kind).findFirst();
    boolean unfinished = last.filter(job -> job.getState() != Job.State.DONE).isPresent();
    long wait = Math.min(every.toMillis(), unfinished ? RETRY_AFTER.toMillis() : Long.MAX_VALUE);
    return every.isPositive()
        && last.map(this::millisSince)
                .orElse(Math.abs(time.millis() - ledger.getEstablishedMillis()))
            >= wait;
  }

  /** Only the date counts the time of a stop, but another node's date may be wrong. */
  private long millisSince(Job job) {
    return job.getSteadyMillis() == 0 || job.getNode().getName().equals(nodeName)
        ? Math.abs(time.millis() - job.getUpdatedMillis())
        : book.steadyMillis() - job.getSteadyMillis();
  }

  private static void attempt(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      boolean busy = e instanceof Refusal refusal && refusal.reason() == Reason.BUSY;
      if (!busy && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Scheduled work failed: {}", e.getMessage(), e instanceof Refusal ? null : e);
      }
    }
  }
}
