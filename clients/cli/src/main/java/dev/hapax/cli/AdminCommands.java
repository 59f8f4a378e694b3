package dev.hapax.cli;

import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.ClientSettings;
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
      AdminCommands.Zones.class,
      AdminCommands.RotateEpoch.class,
      AdminCommands.Stats.class,
      UpkeepCommands.Gc.class,
      UpkeepCommands.Collection.class,
      ScrubCommands.Scrub.class,
      ScrubCommands.Damaged.class,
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

  @Command(
      name = "zone",
      description = "Manage zones, within which data is deduplicated.",
      subcommands = {CreateZone.class, RotationCommands.ZoneKey.class})
  static final class Zones {}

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

  @Command(name = "create", description = "Make a zone. Its terms never change.")
  static final class CreateZone implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(names = "--policy", paramLabel = "POLICY", description = "exact or epoch.")
    Optional<String> policy = Optional.empty();

    @Option(
        names = "--epoch-chunks",
        paramLabel = "N",
        description = "An epoch ends after so many chunks.")
    Optional<Long> epochChunks = Optional.empty();

    @Option(
        names = "--epoch-seconds",
        paramLabel = "N",
        description = "An epoch ends after so long.")
    Optional<Long> epochSeconds = Optional.empty();

    @Option(
        names = "--member-signer",
        paramLabel = "HEX",
        description = "Make it private to this signer, from hapax key show.")
    Optional<String> memberSigner = Optional.empty();

    @Option(names = "--private", description = "Make it private to this profile's signer.")
    boolean ownSigner;

    @Override
    public void runIn(Invocation invocation) {
      if (ownSigner && memberSigner.isPresent()) {
        throw Failure.usage("--private and --member-signer exclude each other");
      }
      if ((epochChunks.isPresent() || epochSeconds.isPresent())
          && !policy.equals(Optional.of("epoch"))) {
        throw Failure.usage("--epoch-chunks and --epoch-seconds need --policy epoch");
      }
      Map<String, Object> request = Output.fields("name", name);
      policy.ifPresent(value -> request.put("privacy", privacy(value)));
      memberSigner.ifPresent(value -> request.put("memberSigner", value));
      ClientSettings settings = invocation.settings();
      try (var admin = new AdminClient(settings)) {
        if (ownSigner) {
          request.put("memberSigner", new ClientKeys(settings).zoneSigner());
        }
        invocation.output().table(admin.createZone(request));
      }
    }

    private Map<String, Object> privacy(String policyName) {
      Map<String, Object> privacy = Output.fields("policy", policyName);
      epochChunks.ifPresent(value -> privacy.put("epochChunks", value));
      epochSeconds.ifPresent(value -> privacy.put("epochSeconds", value));
      return privacy;
    }
  }

  @Command(name = "rotate-epoch", description = "Start a new epoch in a zone.")
  static final class RotateEpoch implements Action {
    @Parameters(paramLabel = "ZONE")
    String zone = "";

    @Option(names = "--wait", description = "Return when the old entries are gone.")
    boolean untilDone;

    @Override
    public void runIn(Invocation invocation) {
      try (var admin = new AdminClient(invocation.settings())) {
        invocation.output().table(admin.rotateEpoch(zone, untilDone));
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
