package dev.hapax.cli.admin;

import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.JobInfo;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Starts a job on the server and follows it. Ending the command does not end the job. */
final class JobWatch {
  private static final Duration BUSY_PAUSE = Duration.ofSeconds(1);

  @Option(names = "--no-wait", description = "Return once the job has started.")
  boolean noWait;

  /** Returns the finished job, or empty with {@code --no-wait}. */
  Optional<JobInfo> run(AdminClient admin, Output output, Supplier<JobInfo> start) {
    if (noWait) {
      JobInfo job = start.get();
      output.result(fields(job), "started " + nameOf(job));
      return Optional.empty();
    }
    return Optional.of(follow(admin, output, startInTurn(output, start)));
  }

  void runAndPrint(AdminClient admin, Output output, Supplier<JobInfo> start) {
    run(admin, output, start).ifPresent(job -> print(output, job));
  }

  static JobInfo follow(AdminClient admin, Output output, JobInfo started) {
    JobInfo job =
        admin.await(
            started,
            running -> {
              if (output.wantsProgress()) {
                output.showBar(Text.printable(nameOf(running) + ": " + stateOf(running)));
              }
            });
    if (!job.isDone()) {
      throw Failure.failed(nameOf(job) + " " + stateOf(job));
    }
    return job;
  }

  static void print(Output output, JobInfo job) {
    output.result(
        fields(job),
        Stream.concat(
                Stream.of(nameOf(job) + ": " + stateOf(job)),
                job.figures().entrySet().stream().map(it -> it.getKey() + ": " + it.getValue()))
            .toArray(String[]::new));
  }

  /** Returns the job's fields under the server's names. */
  static Map<String, Object> fields(JobInfo job) {
    Map<String, Object> fields =
        Output.fields(
            "id", job.id(),
            "kind", job.kind(),
            "state", job.state(),
            "started", job.started(),
            "updated", job.updated());
    job.progress()
        .map(it -> Output.fields("phase", it.phase(), "done", it.done(), "total", it.total()))
        .ifPresent(progress -> fields.put("progress", progress));
    job.error().ifPresent(error -> fields.put("error", error));
    fields.put("figures", job.figures());
    return fields;
  }

  static String stateOf(JobInfo job) {
    if (!job.isRunning()) {
      return job.state() + job.error().map(error -> ": " + error).orElse("");
    }
    return job.state()
        + job.progress()
            .filter(it -> !it.phase().isEmpty())
            .map(it ->
                ", " + it.phase() + " " + it.done() + (it.total() > 0 ? " of " + it.total() : ""))
            .orElse("");
  }

  private static String nameOf(JobInfo job) {
    return "job " + job.id() + " (" + job.kind() + ")";
  }

  /** Waits for a job that is in the way, because the server also starts jobs by itself. */
  private static JobInfo startInTurn(Output output, Supplier<JobInfo> start) {
    for (boolean first = true; ; first = false) {
      try {
        return start.get();
      } catch (HapaxException e) {
        if (!e.code().equals("busy")) {
          throw e;
        }
        if (first) {
          output.notice("Waiting, because " + e.getMessage() + ".");
        }
        LockSupport.parkNanos(BUSY_PAUSE.toNanos());
      }
    }
  }
}
