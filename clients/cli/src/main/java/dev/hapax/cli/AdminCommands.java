package dev.hapax.cli;

import dev.hapax.sdk.AdminClient;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "admin",
    description = "Run a cluster, with HAPAX_ADMIN_TOKEN.",
    subcommands = {
      OwnerCommands.Status.class,
      OwnerCommands.Init.class,
      OwnerCommands.Recover.class,
      OwnerCommands.Approve.class,
      AdminCommands.Tenants.class,
      ZoneCommands.class,
      ZoneCommands.RotateEpoch.class,
      AdminCommands.Stats.class,
      UpkeepCommands.Gc.class,
      UpkeepCommands.Collection.class,
      ScrubCommands.Scrub.class,
      ScrubCommands.Damaged.class,
      UpkeepCommands.Lifecycle.class,
      UpkeepCommands.Checkpoint.class,
      UpkeepCommands.Checkpoints.class,
      RestoreCommand.class,
      UpkeepCommands.ListJobs.class,
      UpkeepCommands.Cancel.class,
      RotationCommands.Root.class,
      RotationCommands.Reencrypt.class
    })
final class AdminCommands {
  @Command(
      name = "tenant",
      description = "Manage tenants.",
      subcommands = {
        CreateTenant.class,
        RotationCommands.TenantKey.class,
        RemoveTenantCommand.class
      })
  static final class Tenants {}

  @Command(name = "create", description = "Make a tenant, and show its secrets this once.")
  static final class CreateTenant implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(names = "--zone", paramLabel = "ZONE", description = "Its zone (default).")
    Optional<String> zone = Optional.empty();

    @Option(
        names = "--quota-bytes",
        paramLabel = "N",
        description = "A limit on its logical bytes.")
    Optional<Long> quotaBytes = Optional.empty();

    @Override
    public void runIn(Invocation invocation) {
      Map<String, Object> request = Output.fields("name", name);
      zone.ifPresent(value -> request.put("zone", value));
      quotaBytes.ifPresent(value -> request.put("quotaBytes", value));
      try (var admin = new AdminClient(invocation.settings())) {
        invocation.output().table(admin.createTenant(request));
      }
    }
  }

  @Command(name = "stats", description = "Show the store's totals.")
  static final class Stats implements Action {
    @Override
    public void runIn(Invocation invocation) {
      try (var admin = new AdminClient(invocation.settings())) {
        invocation.output().table(admin.stats());
      }
    }
  }
}
