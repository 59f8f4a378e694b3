package dev.hapax.upkeep.jobs;

import dev.hapax.cluster.Cluster;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs this node's jobs, each on a thread of its own, and records how they end. */
public final class JobRunner {
  private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
  private static final Duration BUSY_PAUSE = Duration.ofMillis(250);
  private static final Duration NO_LIMIT = Duration.ofDays(365);

  /** What a job does. It fails by throwing. */
  public record Work(Job.Kind kind, long bytesPerSecond, Consumer<Progress> body) {}

  /** A job's first record, and its future last one. Waiting throws if the job fails. */
  public record Started(Job job, Future<Job> end) {
    public Job await() {
      return Waiting.get(end, NO_LIMIT, "the job");
    }
  }

  private final Cluster cluster;
  private final BooleanSupplier isBusy;
  private final Map<Long, Progress> running = new ConcurrentHashMap<>();

  public JobRunner(Cluster cluster, BooleanSupplier isBusy) {
    this.cluster = cluster;
    this.isBusy = isBusy;
  }

  /** Starts a job, or refuses as BUSY while another job is in the way. */
  public Started start(Work work) {
    Job.Builder asked =
        Job.newBuilder()
            .setKind(work.kind())
            .setNode(cluster.node())
            .setStartedMillis(cluster.time().millis());
    Job job = cluster.state().run(JobCommand.newBuilder().setStart(asked)).getJob();
    var progress =
        new Progress(
            cluster.state(),
            job,
            cluster.time(),
            new Pacer(cluster.time(), work.bytesPerSecond(), isBusy));
    running.put(job.getId(), progress);
    return new Started(job, Background.call(() -> run(work, progress)));
  }

  /** Waits for the job's turn, running the callback meanwhile, and then for the job's end. */
  public Job runInTurn(Work work, Runnable whileWaiting) {
    while (true) {
      Started started;
      try {
        started = start(work);
      } catch (Refusal refusal) {
        refusal.rethrowUnless(Reason.BUSY);
        whileWaiting.run();
        cluster.time().pause(BUSY_PAUSE);
        continue;
      }
      return started.await();
    }
  }

  /** Tells each job to end at its next step, and returns whether none is left. */
  public boolean stopAll() {
    running
        .values()
        .forEach(progress -> progress.stop(Refusal.unavailable("the server is stopping")));
    return running.isEmpty();
  }

  private Job run(Work work, Progress progress) {
    String kind = Enums.dashed(work.kind());
    try {
      work.body().accept(progress);
      Job done = progress.end(Job.State.DONE, "");
      cluster.metrics().counter("hapax.jobs", "kind", kind, "state", "done").increment();
      return done;
    } catch (RuntimeException e) {
      Refusal why = Refusal.from(e);
      LOG.warn(
          "Job {} ({}) failed: {}",
          progress.jobId(),
          kind,
          why.getMessage(),
          e instanceof Refusal ? null : e);
      cluster.metrics().counter("hapax.jobs", "kind", kind, "state", "failed").increment();
      try {
        progress.end(Job.State.FAILED, why.getMessage());
      } catch (Refusal unrecorded) {
        // The job was cancelled, or the catalog is unreachable and will time the job out.
        why.addSuppressed(unrecorded);
      }
      throw new Refusal(
          why.reason(),
          "job %d (%s) failed: %s".formatted(progress.jobId(), kind, why.getMessage()),
          why);
    } finally {
      running.remove(progress.jobId());
    }
  }
}
