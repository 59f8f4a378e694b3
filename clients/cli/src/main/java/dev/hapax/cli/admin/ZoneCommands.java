package dev.hapax.cli.admin;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.ClientSettings;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "zone",
    description = "Manage zones, within which data is deduplicated.",
    subcommands = {
      ZoneCommands.Create.class,
      ZoneCommands.Show.class,
      RotationCommands.ZoneKey.class
    })
final class ZoneCommands {
  @Command(
      name = "create",
      description = "Make a zone. Its terms never change.",
      sortOptions = false)
  static final class Create implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Mixin PrivacyOptions privacy = new PrivacyOptions();

    @Option(
        names = "--compression-level",
        paramLabel = "N",
        description = "zstd's level, up to 19; 0 for none (default: 2).")
    Optional<Integer> compressionLevel = Optional.empty();

    @Option(
        names = "--no-tar-aware",
        description = "Cut tar archives like any other data, which hides their members' sizes.")
    boolean notTarAware;

    @Option(
        names = "--cross-tenant-claims",
        description =
            "Let a client that proves it has a chunk skip it if any tenant has stored it, and so learn that one has.")
    boolean crossTenantClaims;

    @Option(
        names = "--keys-per-second",
        paramLabel = "N",
        description = "Chunk keys for each client of client-encrypted buckets (default: 100000).")
    Optional<Integer> keysPerSecond = Optional.empty();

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
      Map<String, Object> request = Output.fields("name", name, "privacy", privacy.fields());
      compressionLevel.ifPresent(level -> request.put("compressionLevel", level));
      if (notTarAware) {
        request.put("tarAware", false);
      }
      if (crossTenantClaims) {
        request.put("crossTenantClaims", true);
      }
      keysPerSecond.ifPresent(rate -> request.put("keysPerSecond", rate));
      memberSigner.ifPresent(value -> request.put("memberSigner", value));
      ClientSettings settings = invocation.settings();
      try (var admin = new AdminClient(settings)) {
        if (ownSigner) {
          request.put("memberSigner", new ClientKeys(settings).zoneSigner());
        }
        invocation.output().table(admin.createZone(request));
      }
    }
  }

  @Command(name = "show", description = "Show a zone's settings, and its epoch on each shard.")
  static final class Show implements AdminAction {
    @Parameters(paramLabel = "ZONE")
    String zone = "";

    @Override
    public void runWith(AdminClient admin, Output output) {
      output.table(admin.zone(zone));
    }
  }

  @Command(name = "rotate-epoch", description = "Start a new epoch in a zone.")
  static final class RotateEpoch implements AdminAction {
    @Parameters(paramLabel = "ZONE")
    String zone = "";

    @Option(names = "--wait", description = "Return when the old entries are gone.")
    boolean untilDone;

    @Override
    public void runWith(AdminClient admin, Output output) {
      output.table(admin.rotateEpoch(zone, untilDone));
    }
  }
}
