package dev.hapax.cli.admin;

import dev.hapax.cli.files.SecretFiles;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.OwnerClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The admin commands about the root key. */
final class OwnerCommands {
  private OwnerCommands() {}

  /** Submits the shares, and returns how many more are needed. */
  static int submitShares(OwnerClient owner, List<String> files) throws IOException {
    int needed = 1;
    for (int i = 0; i < files.size() && needed > 0; i++) {
      try {
        needed = owner.recover(SecretFiles.read(files.get(i)));
      } catch (HapaxException e) {
        throw Failure.of(e).about(files.get(i));
      }
    }
    return needed;
  }

  static void print(Output output, OwnerClient.Status status) {
    output.table(
        Output.fields(
            "state",
            status.state(),
            "clusterId",
            status.clusterId(),
            "threshold",
            status.threshold(),
            "shares",
            status.shares()));
  }

  @Command(name = "status", description = "Show whether the cluster has its root key.")
  static final class Status implements Action {
    @Override
    public void runIn(Invocation invocation) {
      try (var owner = new OwnerClient(invocation.settings())) {
        print(invocation.output(), owner.status());
      }
    }
  }

  @Command(name = "init", description = "Have the enclave make the root key.")
  static final class Init implements Action {
    @Option(
        names = "--out",
        required = true,
        paramLabel = "DIR",
        description = "Gets the owner's key and the recovery shares.")
    String folder = "";

    @Option(names = "--threshold", paramLabel = "K", description = "Shares needed to recover (2).")
    int threshold = 2;

    @Option(names = "--shares", paramLabel = "N", description = "Shares to make (3).")
    int shares = 3;

    @Override
    public void runIn(Invocation invocation) {
      try (var owner = new OwnerClient(invocation.settings())) {
        print(invocation.output(), owner.init(Path.of(folder), threshold, shares));
        invocation
            .output()
            .notice(
                "Back up the files in "
                    + folder
                    + ", each in another place. Any "
                    + threshold
                    + " shares recover the root key.");
      }
    }
  }

  @Command(name = "recover", description = "Give recovery shares to a locked cluster.")
  static final class Recover implements Action {
    @Parameters(arity = "1..*", paramLabel = "SHARE_FILE")
    List<String> files = new ArrayList<>();

    @Override
    public void runIn(Invocation invocation) throws IOException {
      try (var owner = new OwnerClient(invocation.settings())) {
        int needed = submitShares(owner, files);
        invocation
            .output()
            .result(
                Output.fields("sharesNeeded", needed),
                needed == 0
                    ? "the root key is recovered"
                    : "still locked; more shares needed: " + needed);
      }
    }
  }

  @Command(name = "approve", description = "Let an enclave build have the cluster's keys.")
  static final class Approve implements Action {
    @Option(
        names = "--owner-key",
        required = true,
        paramLabel = "FILE",
        description = "owner.key, as init wrote it.")
    String ownerKey = "";

    @Parameters(paramLabel = "MEASUREMENT")
    String measurement = "";

    @Override
    public void runIn(Invocation invocation) throws IOException {
      try (var owner = new OwnerClient(invocation.settings())) {
        owner.approve(SecretFiles.read(ownerKey), measurement);
        invocation
            .output()
            .confirm(
                Output.fields("measurement", measurement), "approved the build " + measurement);
      }
    }
  }
}
