package dev.hapax.cli.admin;

import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.CheckpointInfo;
import dev.hapax.sdk.JobInfo;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The admin commands about collection, checkpoints and jobs. */
final class UpkeepCommands {
  private UpkeepCommands() {}

  @Command(name = "gc", description = "Free the space of what has been deleted.")
  static final class Gc implements AdminAction {
    @Mixin CycleOptions cycle = new CycleOptions();
    @Mixin JobWatch watch = new JobWatch();

    @Override
    public void runWith(AdminClient admin, Output output) {
      watch.runAndPrint(admin, output, () -> admin.startGc(cycle.fields()));
    }
  }

  @Command(name = "collection", description = "Show or set whether garbage may be collected.")
  static final class Collection implements AdminAction {
    @Parameters(arity = "0..1", paramLabel = "on|off")
    Optional<String> setting = Optional.empty();

    @Override
    public void runWith(AdminClient admin, Output output) {
      if (!setting.orElse("on").matches("on|off")) {
        throw Failure.usage("collection is turned on or off");
      }
      setting.ifPresent(word -> admin.setCollectionOn(word.equals("on")));
      boolean on = admin.isCollectionOn();
      output.result(Output.fields("enabled", on), "collection is " + (on ? "on" : "off"));
    }
  }

  @Command(name = "lifecycle", description = "Apply the buckets' lifecycle rules now.")
  static final class Lifecycle implements AdminAction {
    @Mixin JobWatch watch = new JobWatch();

    @Override
    public void runWith(AdminClient admin, Output output) {
      watch.runAndPrint(admin, output, admin::startLifecycle);
    }
  }

  @Command(
      name = "split",
      description = "Raise the shard count while the cluster serves. It cannot be undone.")
  static final class Split implements AdminAction {
    @Parameters(paramLabel = "SHARDS", description = "A multiple of the present count, up to 256.")
    int shards;

    @Mixin JobWatch watch = new JobWatch();

    @Override
    public void runWith(AdminClient admin, Output output) {
      watch.runAndPrint(admin, output, () -> admin.startSplit(shards));
    }
  }

  @Command(name = "checkpoint", description = "Write the catalog to the blob store now.")
  static final class Checkpoint implements AdminAction {
    @Mixin JobWatch watch = new JobWatch();

    @Override
    public void runWith(AdminClient admin, Output output) {
      watch.runAndPrint(admin, output, admin::startCheckpoint);
    }
  }

  @Command(name = "checkpoints", description = "List the checkpoints that can be restored.")
  static final class Checkpoints implements AdminAction {
    @Override
    public void runWith(AdminClient admin, Output output) {
      for (CheckpointInfo it : admin.checkpoints()) {
        output.result(
            Output.fields("number", it.number(), "completeUpTo", it.completeUpTo()),
            "%6s  complete up to %s".formatted(it.number(), Text.time(it.completeUpTo())));
      }
    }
  }

  @Command(name = "jobs", description = "List the last jobs, or show one with its figures.")
  static final class ListJobs implements AdminAction {
    @Parameters(arity = "0..1", paramLabel = "JOB")
    Optional<Long> id = Optional.empty();

    @Override
    public void runWith(AdminClient admin, Output output) {
      if (id.isPresent()) {
        JobWatch.print(output, admin.job(id.get()));
        return;
      }
      for (JobInfo job : admin.jobs()) {
        output.result(
            JobWatch.fields(job),
            "%6s  %s  %-11s  %s"
                .formatted(job.id(), Text.time(job.started()), job.kind(), JobWatch.stateOf(job)));
      }
    }
  }

  @Command(name = "cancel", description = "Stop a running job.")
  static final class Cancel implements AdminAction {
    @Parameters(paramLabel = "JOB")
    long id;

    @Override
    public void runWith(AdminClient admin, Output output) {
      output.confirm(JobWatch.fields(admin.cancel(id)), "cancelled job " + id);
    }
  }
}
