package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.objects.BucketModes;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.profile.KeyCommands;
import dev.hapax.cli.profile.PassphraseOptions;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.KeyRotation;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands of {@code hapax bucket} on a bucket's key and pin. */
public final class BucketKeyCommands {
  public static final String TAKE_OVER =
      "Allow it where a colleague has shared the key. They are then locked out.";
  public static final String LEGACY_KEY =
      "Version 0.1.0 made it in this cluster, which may have the secret of that version's key.";

  private BucketKeyCommands() {}

  private static void report(Output output, String bucket, KeyRotation done) {
    done.failures().forEach(why -> output.fail(Failure.failed(why)));
    output.confirm(
        Output.fields(
            "bucket", bucket,
            "keyId", done.keyId(),
            "resealed", done.resealed(),
            "locked", done.locked(),
            "failed", done.failed()),
        "the bucket %s has the key %s; versions resealed: %d"
            .formatted(bucket, done.keyId(), done.resealed()));
    if (done.locked() + done.failed() > 0) {
      output.warn(
          "an older key still opens %d locked and %d failed versions; later, run hapax bucket reseal %s"
              .formatted(done.locked(), done.failed(), bucket));
    }
  }

  @Command(
      name = "share",
      description =
          "Write a secret file for a colleague's `hapax key import`, which opens only this bucket.",
      footer = "%nThe colleague also needs a token: see `hapax access create --bucket`.")
  static final class Share implements Action {
    @Parameters(index = "0", paramLabel = "BUCKET")
    String name = "";

    @Parameters(index = "1", paramLabel = "FILE|-")
    String file = "";

    @Mixin PassphraseOptions passphrase = new PassphraseOptions();

    @Override
    public void runIn(Invocation invocation) throws IOException {
      try (HapaxClient client = invocation.client()) {
        String share = client.bucketKeys().share(Location.parseBucket(name), passphrase.read());
        KeyCommands.writeSecret(invocation.output(), file, "share", share);
      }
    }
  }

  @Command(
      name = "rotate-key",
      description = "Give a bucket a new key, and reseal its versions. No data moves.",
      footer =
          "%nEarlier shares stop working, so share it again with those who stay. Unfinished uploads are dropped.")
  static final class Rotate implements Action {
    @Parameters(paramLabel = "BUCKET")
    String name = "";

    @Option(names = "--take-over", description = TAKE_OVER)
    boolean takeOver;

    @Override
    public void runIn(Invocation invocation) {
      String bucket = Location.parseBucket(name);
      try (HapaxClient client = invocation.client()) {
        report(invocation.output(), bucket, client.bucketKeys().rotate(bucket, takeOver));
      }
    }
  }

  @Command(
      name = "reseal",
      description = "Finish a rotation that was cut short, or that locks have held up.")
  static final class Reseal implements Action {
    @Parameters(paramLabel = "BUCKET")
    String name = "";

    @Override
    public void runIn(Invocation invocation) {
      String bucket = Location.parseBucket(name);
      try (HapaxClient client = invocation.client()) {
        report(invocation.output(), bucket, client.bucketKeys().reseal(bucket));
      }
    }
  }

  @Command(
      name = "accept",
      description =
          "Take a bucket for a gateway one, or accept that its mode or key has gone back.")
  static final class Accept implements Action {
    @Parameters(paramLabel = "BUCKET")
    String name = "";

    @Option(
        names = "--mode",
        required = true,
        paramLabel = "MODE",
        converter = BucketModes.class,
        description = "The mode that you know it to have: gateway, sealed or client-encrypted.")
    BucketMode mode = BucketMode.SEALED;

    @Option(names = "--legacy-key", description = LEGACY_KEY)
    boolean legacyKey;

    @Override
    public void runIn(Invocation invocation) {
      String bucket = Location.parseBucket(name);
      try (HapaxClient client = invocation.client()) {
        client.bucketKeys().accept(bucket, mode, legacyKey);
        invocation
            .output()
            .confirm(
                Output.fields("bucket", bucket, "mode", mode),
                "pinned the bucket " + bucket + " as " + mode);
        if (mode == BucketMode.GATEWAY) {
          invocation.output().notice(BucketModes.readersOf(mode, /* simulated= */ false));
        }
      }
    }
  }
}
