package dev.hapax.cli.admin;

import dev.hapax.cli.files.SecretFiles;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.OwnerClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * What the cluster's owner does after a breach. Each command ends with a rotation of the root key.
 */
final class BreachCommands {
  private BreachCommands() {}

  /** The options and the steps that the commands share. */
  static final class AmendmentOptions {
    @Option(
        names = "--owner-key",
        required = true,
        paramLabel = "FILE",
        description = "The owner.key that holds now.")
    String ownerKey = "";

    @Mixin JobWatch rotation = new JobWatch();

    void run(Invocation invocation, BiConsumer<OwnerClient, byte[]> amendment) throws IOException {
      try (var owner = new OwnerClient(invocation.settings());
          var admin = new AdminClient(invocation.settings())) {
        amendment.accept(owner, SecretFiles.read(ownerKey));
        invocation
            .output()
            .notice(
                "The amendment holds. If the rotation that follows fails, run hapax admin rotate-root.");
        rotation.runAndPrint(admin, invocation.output(), admin::startRotateRoot);
      }
    }
  }

  @Command(
      name = "withdraw-build",
      description = "Keep an enclave build from the cluster's keys and its clients, for good.")
  static final class WithdrawBuild implements Action {
    @Mixin AmendmentOptions amending = new AmendmentOptions();

    @Parameters(paramLabel = "MEASUREMENT")
    String measurement = "";

    @Override
    public void runIn(Invocation invocation) throws IOException {
      amending.run(invocation, (owner, key) -> owner.withdrawBuild(key, measurement));
    }
  }

  @Command(
      name = "withdraw-member",
      description = "End a key's membership of a private zone, for good.")
  static final class WithdrawMember implements Action {
    @Mixin AmendmentOptions amending = new AmendmentOptions();

    @Parameters(index = "0", paramLabel = "ZONE_ID")
    String zoneId = "";

    @Parameters(
        index = "1",
        paramLabel = "KEY_ID",
        description = "As it was given to hapax key admit.")
    String keyId = "";

    @Override
    public void runIn(Invocation invocation) throws IOException {
      amending.run(invocation, (owner, key) -> owner.withdrawMember(key, zoneId, keyId));
    }
  }

  @Command(
      name = "replace-owner",
      description = "Replace the owner's key and all recovery shares. The cluster id stays.")
  static final class ReplaceOwner implements Action {
    @Mixin AmendmentOptions amending = new AmendmentOptions();

    @Option(
        names = "--out",
        required = true,
        paramLabel = "DIR",
        description = "Gets the new owner's key and the new shares.")
    String folder = "";

    @Option(names = "--threshold", paramLabel = "K", description = "Shares needed to recover (2).")
    int threshold = 2;

    @Option(names = "--shares", paramLabel = "N", description = "Shares to make (3).")
    int shares = 3;

    @Option(
        names = "--keep-build",
        paramLabel = "MEASUREMENT",
        description = "Stays approved, besides the cluster's first build; may be repeated.")
    List<String> keptBuilds = new ArrayList<>();

    @Override
    public void runIn(Invocation invocation) throws IOException {
      amending.run(
          invocation,
          (owner, key) ->
              OwnerCommands.print(
                  invocation.output(),
                  owner.replaceOwner(key, Path.of(folder), threshold, shares, keptBuilds)));
    }
  }
}
