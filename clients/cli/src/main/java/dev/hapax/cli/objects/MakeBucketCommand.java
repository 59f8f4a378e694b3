package dev.hapax.cli.objects;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.HapaxClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "mb", description = "Make a bucket.")
public final class MakeBucketCommand implements Action {
  @Parameters(paramLabel = "BUCKET")
  String name = "";

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description =
          "gateway (the default); sealed: no host sees the content; or client-encrypted: no enclave does, and only what is new is sent.")
  String mode = "gateway";

  @Option(
      names = "--object-lock",
      description = "With versioning and object lock, which cannot be turned off.")
  boolean objectLock;

  @Override
  public void runIn(Invocation invocation) {
    String bucket = Location.parseBucket(name);
    BucketMode chosen =
        switch (mode) {
          case "gateway" -> BucketMode.GATEWAY;
          case "sealed" -> BucketMode.SEALED;
          case "client-encrypted" -> BucketMode.CLIENT_ENCRYPTED;
          default ->
              throw Failure.usage("--mode is gateway, sealed or client-encrypted, not " + mode);
        };
    try (HapaxClient client = invocation.client()) {
      boolean created =
          objectLock
              ? client.createBucketWithObjectLock(bucket, chosen)
              : client.createBucket(bucket, chosen);
      invocation
          .output()
          .confirm(
              Output.fields("bucket", bucket, "mode", mode, "created", created),
              (created ? "made the " : "there is already the ") + mode + " bucket " + bucket);
    }
  }
}
