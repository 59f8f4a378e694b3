package dev.hapax.cli.admin;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.JobInfo;
import dev.hapax.sdk.OwnerClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = "Bring back a cluster from its blob store, after hapax serve --restore.")
final class RestoreClusterCommand implements Action {
  @Parameters(
      arity = "0..*",
      paramLabel = "SHARE_FILE",
      description = "Recovery shares, if the root key is still locked.")
  List<String> files = new ArrayList<>();

  @Option(
      names = "--checkpoint",
      paramLabel = "N",
      description = "The checkpoint to restore (the newest that is whole).")
  Optional<Long> checkpoint = Optional.empty();

  @Mixin JobWatch watch = new JobWatch();

  @Override
  public void runIn(Invocation invocation) throws IOException {
    Output output = invocation.output();
    try (var owner = new OwnerClient(invocation.settings());
        var admin = new AdminClient(invocation.settings())) {
      unlock(owner, output);
      watch.run(admin, output, () -> runningOrNew(admin)).ifPresent(job -> report(output, job));
    }
  }

  private void unlock(OwnerClient owner, Output output) throws IOException {
    OwnerClient.Status status = owner.status();
    if (!status.state().equals("locked")) {
      return;
    }
    if (files.isEmpty()) {
      throw new Failure(
          ExitCode.PRECONDITION,
          "the root key is locked; give share files, of which it takes " + status.threshold());
    }
    int needed = OwnerCommands.submitShares(owner, files);
    if (needed > 0) {
      throw new Failure(
          ExitCode.PRECONDITION, "the root key is still locked; more shares needed: " + needed);
    }
    output.notice("The root key is recovered.");
  }

  /** Prefers a running restore, so that a repeated command follows the same job. */
  private JobInfo runningOrNew(AdminClient admin) {
    if (checkpoint.isPresent()) {
      return admin.startRestore(OptionalLong.of(checkpoint.get()));
    }
    return admin.jobs().stream()
        .filter(job -> job.kind().equals("restore") && job.isRunning())
        .findFirst()
        .orElseGet(() -> admin.startRestore(OptionalLong.empty()));
  }

  private static void report(Output output, JobInfo job) {
    output.result(
        JobWatch.fields(job),
        "restored checkpoint " + job.count("checkpoint"),
        "complete up to " + job.figures().get("completeUpTo") + "; later writes may be lost",
        "objects: " + job.count("objects"),
        "collection stays off until you run `hapax admin collection on`");
    if (job.count("unreadableContainers") > 0) {
      output.warn(
          "warning: unreadable containers: "
              + job.count("unreadableContainers")
              + "; `hapax admin scrub` names the objects that need them");
    }
    if (job.count("newerCheckpoints") > 0) {
      output.warn(
          "warning: newer checkpoints that were passed over: "
              + job.count("newerCheckpoints")
              + "; collection will delete the data that only they need");
    }
  }
}
