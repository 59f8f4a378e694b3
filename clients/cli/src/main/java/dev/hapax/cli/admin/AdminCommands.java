package dev.hapax.cli.admin;

import dev.hapax.cli.output.Output;
import dev.hapax.sdk.AdminClient;
import picocli.CommandLine.Command;

@Command(
    name = "admin",
    description = "Run a cluster, with HAPAX_ADMIN_TOKEN.",
    subcommands = {
      OwnerCommands.Status.class,
      OwnerCommands.Init.class,
      OwnerCommands.Recover.class,
      OwnerCommands.Approve.class,
      BreachCommands.WithdrawBuild.class,
      BreachCommands.WithdrawMember.class,
      BreachCommands.ReplaceOwner.class,
      TenantCommands.class,
      ZoneCommands.class,
      ZoneCommands.RotateEpoch.class,
      AdminCommands.Stats.class,
      UpkeepCommands.Gc.class,
      UpkeepCommands.Collection.class,
      ScrubCommands.Scrub.class,
      ScrubCommands.Damaged.class,
      UpkeepCommands.Lifecycle.class,
      UpkeepCommands.Split.class,
      UpkeepCommands.Checkpoint.class,
      UpkeepCommands.Checkpoints.class,
      RestoreClusterCommand.class,
      UpkeepCommands.ListJobs.class,
      UpkeepCommands.Cancel.class,
      RotationCommands.Root.class,
      RotationCommands.Reencrypt.class
    })
public final class AdminCommands {
  @Command(name = "stats", description = "Show the store's totals.")
  static final class Stats implements AdminAction {
    @Override
    public void runWith(AdminClient admin, Output output) {
      output.table(admin.stats());
    }
  }
}
