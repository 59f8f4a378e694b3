package dev.hapax.cli.admin;

import dev.hapax.cli.output.Output;
import dev.hapax.sdk.AdminClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The admin commands that rotate and retire keys. */
final class RotationCommands {
  private RotationCommands() {}

  private static void confirm(Output output, String kind, String name, long generation) {
    output.confirm(
        Output.fields("name", name, "generation", generation),
        "the " + kind + " " + name + " now writes under key generation " + generation);
  }

  @Command(name = "rotate-root", description = "Make a new root key. The shares stay valid.")
  static final class Root implements AdminAction {
    @Mixin JobWatch watch = new JobWatch();

    @Override
    public void runWith(AdminClient admin, Output output) {
      watch.runAndPrint(admin, output, admin::startRotateRoot);
    }
  }

  @Command(name = "rotate-key", description = "Give a tenant a new key for what it writes next.")
  static final class TenantKey implements AdminAction {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Override
    public void runWith(AdminClient admin, Output output) {
      confirm(output, "tenant", name, admin.rotateTenantKey(name));
    }
  }

  @Command(name = "rotate-key", description = "Give a zone a new data key for what is stored next.")
  static final class ZoneKey implements AdminAction {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Override
    public void runWith(AdminClient admin, Output output) {
      confirm(output, "zone", name, admin.rotateZoneKey(name));
    }
  }

  @Command(
      name = "reencrypt",
      description = "Rewrite a zone's data under its newest key, and destroy the older keys.")
  static final class Reencrypt implements AdminAction {
    @Parameters(paramLabel = "ZONE")
    String zone = "";

    @Mixin CycleOptions cycle = new CycleOptions();
    @Mixin JobWatch watch = new JobWatch();

    @Override
    public void runWith(AdminClient admin, Output output) {
      watch.runAndPrint(admin, output, () -> admin.startReencrypt(zone, cycle.fields()));
    }
  }
}
