package dev.hapax.cli.volume;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.profile.KeyCommands;
import dev.hapax.cli.profile.PassphraseOptions;
import dev.hapax.cli.versions.BucketKeyCommands;
import dev.hapax.sdk.HapaxClient;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands of {@code hapax volume} on a volume's key and pin. */
final class VolumeKeyCommands {
  private VolumeKeyCommands() {}

  @Command(
      name = "share",
      description =
          "Write a secret file for a colleague's `hapax key import`, which opens only this volume.")
  static final class Share implements Action {
    @Parameters(index = "0", paramLabel = "NAME")
    String name = "";

    @Parameters(index = "1", paramLabel = "FILE|-")
    String file = "";

    @Mixin PassphraseOptions passphrase = new PassphraseOptions();

    @Override
    public void runIn(Invocation invocation) throws IOException {
      try (HapaxClient client = invocation.client()) {
        KeyCommands.writeSecret(
            invocation.output(), file, "share", client.volumes().share(name, passphrase.read()));
      }
    }
  }

  @Command(
      name = "rotate-key",
      description =
          "Give a volume or snapshot a new key, and fence whoever serves it. No data moves.")
  static final class Rotate implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(names = "--take-over", description = BucketKeyCommands.TAKE_OVER)
    boolean takeOver;

    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        String id = client.volumes().rotateKey(name, takeOver);
        invocation
            .output()
            .confirm(
                Output.fields("volume", name, "keyId", id),
                "the volume " + name + " has the key " + id);
      }
    }
  }

  @Command(
      name = "accept",
      description = "Accept that a volume's key has gone back, as after a restore.")
  static final class Accept implements Action {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(names = "--legacy-key", description = BucketKeyCommands.LEGACY_KEY)
    boolean legacyKey;

    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        client.volumes().accept(name, legacyKey);
        invocation.output().confirm(Output.fields("volume", name), "accepted the volume " + name);
      }
    }
  }
}
