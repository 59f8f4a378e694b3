package dev.hapax.cli.objects;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.profile.Terminal;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.HapaxClient;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "mb",
    description = "Make a bucket. A sealed or client-encrypted one needs `hapax key new` first.",
    footer = {
      "",
      "Who can read a bucket, besides you:",
      "  sealed            with SGX, nobody; without, root on the server",
      "  client-encrypted  nobody; without SGX, root on the server can test guesses",
      "  gateway           the operator, with or without SGX"
    })
public final class MakeBucketCommand implements Action {
  @Parameters(paramLabel = "BUCKET")
  String name = "";

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      converter = BucketModes.class,
      description =
          "sealed (the default); client-encrypted, which sends only what is new; or gateway, for any S3 tool.")
  BucketMode mode = BucketMode.SEALED;

  @Option(
      names = "--object-lock",
      description = "With versioning and object lock, which cannot be turned off.")
  boolean objectLock;

  @Override
  public void runIn(Invocation invocation) throws IOException {
    String bucket = Location.parseBucket(name);
    try (HapaxClient client = invocation.client()) {
      if (mode != BucketMode.GATEWAY) {
        Terminal.offerKey(invocation);
      }
      boolean created =
          objectLock
              ? client.createBucketWithObjectLock(bucket, mode)
              : client.createBucket(bucket, mode);
      invocation
          .output()
          .confirm(
              Output.fields("bucket", bucket, "mode", mode, "created", created),
              (created ? "made the " : "there is already the ") + mode + " bucket " + bucket);
      if (created && invocation.mayAsk()) {
        boolean simulated = mode != BucketMode.GATEWAY && client.attest().simulated();
        invocation.output().notice(BucketModes.readersOf(mode, simulated));
      }
    }
  }
}
