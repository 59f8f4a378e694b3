package dev.hapax.upkeep.jobs;

import dev.hapax.cluster.ClusterStateClient;
import dev.hapax.messaging.Background;
import dev.hapax.messaging.Time;
import dev.hapax.messaging.Waiting;
import dev.hapax.protocol.jobs.Job;
import dev.hapax.protocol.jobs.JobCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A running job's figures and pace. By reporting them the job also learns that it must stop. */
public final class Progress {
  private static final Duration REPORT_PERIOD = Duration.ofSeconds(1);
  private static final Duration NO_LIMIT = Duration.ofDays(365);
  private static final int SHARDS_AT_ONCE = 4;

  private final ClusterStateClient stateClient;
  private final Time time;
  private final Pacer pacer;
  private final Job.Builder job;
  private long reportedNanos;
  private volatile @Nullable RuntimeException stopped;

  Progress(ClusterStateClient stateClient, Job job, Time time, Pacer pacer) {
    this.stateClient = stateClient;
    this.job = job.toBuilder();
    this.time = time;
    this.pacer = pacer;
    reportedNanos = time.nanos();
  }

  public synchronized long jobId() {
    return job.getId();
  }

  public synchronized void phase(String name, long total) {
    job.setPhase(name).setDone(0).setTotal(total);
  }

  public synchronized void advance(long count) {
    job.setDone(job.getDone() + count);
  }

  public synchronized void add(String figure, long count) {
    job.putFigures(figure, job.getFiguresOrDefault(figure, 0) + count);
  }

  public synchronized long figure(String name) {
    return job.getFiguresOrDefault(name, 0);
  }

  /** Runs one bounded step, and then waits as long as the pace asks. */
  public <T> T step(Supplier<T> work, ToLongFunction<T> bytesMoved) {
    report();
    long started = time.nanos();
    T result = work.get();
    long next = pacer.charge(started, bytesMoved.applyAsLong(result));
    for (long left = next - time.nanos(); left > 0; left = next - time.nanos()) {
      time.pause(Duration.ofNanos(Math.min(left, REPORT_PERIOD.toNanos())));
      report();
    }
    return result;
  }

  public <T> T step(Supplier<T> work) {
    return step(work, _ -> 0);
  }

  /** Works on a few shards at a time. The first failure stops the rest, and is then thrown. */
  public void forEachShard(int shards, IntConsumer work) {
    var next = new AtomicInteger();
    List<Future<?>> workers = new ArrayList<>();
    for (int i = 0; i < Math.min(shards, SHARDS_AT_ONCE); i++) {
      workers.add(Background.run(() -> takeShards(next, shards, work)));
    }
    workers.forEach(worker -> Waiting.get(worker, NO_LIMIT, "a shard's part of the job"));
    report();
  }

  /** Sends the catalog a heartbeat if one is due, and throws if the job must stop. */
  public void report() {
    RuntimeException why = stopped;
    if (why != null) {
      throw why;
    }
    due().ifPresent(update -> stateClient.run(JobCommand.newBuilder().setUpdate(update)));
  }

  synchronized void stop(RuntimeException why) {
    if (stopped == null) {
      stopped = why;
    }
  }

  Job end(Job.State state, String error) {
    return stateClient
        .run(JobCommand.newBuilder().setUpdate(now().toBuilder().setState(state).setError(error)))
        .getJob();
  }

  private void takeShards(AtomicInteger next, int shards, IntConsumer work) {
    try {
      for (int shard = next.getAndIncrement();
          shard < shards && stopped == null;
          shard = next.getAndIncrement()) {
        work.accept(shard);
      }
    } catch (RuntimeException e) {
      stop(e);
    }
  }

  private synchronized Optional<Job> due() {
    if (time.nanos() - reportedNanos < REPORT_PERIOD.toNanos()) {
      return Optional.empty();
    }
    reportedNanos = time.nanos();
    return Optional.of(now());
  }

  private synchronized Job now() {
    return job.setUpdatedMillis(time.millis()).build();
  }
}
