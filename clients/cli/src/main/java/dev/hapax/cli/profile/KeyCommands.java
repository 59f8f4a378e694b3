package dev.hapax.cli.profile;

import dev.hapax.cli.files.SecretFiles;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.KeyGroups;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "key",
    description =
        "Manage the profile's key, from which the keys of its buckets and volumes derive.",
    subcommands = {
      KeyCommands.New.class,
      KeyCommands.Show.class,
      KeyCommands.Export.class,
      KeyCommands.Import.class,
      KeyCommands.Admit.class,
      KeyCommands.Join.class,
      KeyCommands.Group.class
    })
public final class KeyCommands {
  static void create(Invocation invocation, Path file, char[] passphrase) throws IOException {
    String id = new ClientKeys(invocation.localSettings()).create(file, passphrase);
    invocation
        .output()
        .confirm(
            Output.fields("keyId", id, "file", file.toString()),
            "made the key %s; keep its backup %s away from this machine".formatted(id, file));
  }

  /** Writes the secret to a new file, or to standard output for {@code -}. */
  public static void writeSecret(Output output, String file, String field, String secret)
      throws IOException {
    if (file.equals("-")) {
      output.result(Output.fields(field, secret), secret);
    } else {
      SecretFiles.create(Path.of(file), secret + "\n");
      output.confirm(Output.fields("file", file), "wrote the secret key to " + file);
    }
  }

  @Command(
      name = "new",
      description = "Write a new key's export to a new file, and then make it the profile's key.")
  static final class New implements Action {
    @Parameters(
        paramLabel = "FILE",
        description = "The backup. Without the key, nobody can open what it seals.")
    String file = "";

    @Mixin PassphraseOptions passphrase = new PassphraseOptions();

    @Override
    public void runIn(Invocation invocation) throws IOException {
      if (file.equals("-")) {
        throw Failure.usage("a new key's backup must go to a file, since a pipe may lose it");
      }
      create(invocation, Path.of(file), passphrase.read());
    }
  }

  @Command(name = "show", description = "Show the key's public parts.")
  static final class Show implements Action {
    @Override
    public void runIn(Invocation invocation) {
      var keys = new ClientKeys(invocation.localSettings());
      var fields = Output.fields("keyId", keys.id(), "zoneSigner", keys.zoneSigner());
      keys.legacyId().ifPresent(id -> fields.put("legacyKeyId", id));
      invocation.output().table(fields);
    }
  }

  @Command(
      name = "export",
      description = "Write the secret key, shared keys, pins and memberships to a new file.")
  static final class Export implements Action {
    @Parameters(paramLabel = "FILE|-")
    String file = "";

    @Mixin PassphraseOptions passphrase = new PassphraseOptions();

    @Override
    public void runIn(Invocation invocation) throws IOException {
      String secret = new ClientKeys(invocation.settings()).export(passphrase.read());
      writeSecret(invocation.output(), file, "export", secret);
    }
  }

  @Command(
      name = "import",
      description =
          "Take an exported key, or one that a colleague has shared. Never replaces another.")
  static final class Import implements Action {
    @Parameters(paramLabel = "FILE|-")
    String file = "";

    @Option(
        names = "--passphrase-file",
        paramLabel = "FILE|-",
        description = "Its first line is the passphrase. Without it, the terminal is asked.")
    Optional<String> passphraseFile = Optional.empty();

    @Override
    public void runIn(Invocation invocation) throws IOException {
      byte[] text = SecretFiles.read(file);
      Optional<char[]> given =
          passphraseFile.isPresent()
              ? Optional.of(PassphraseOptions.firstLineOf(passphraseFile.get()))
              : Optional.empty();
      String id =
          new ClientKeys(invocation.localSettings())
              .importFrom(
                  text,
                  () ->
                      given.orElseGet(
                          () -> Terminal.readSecret(PassphraseOptions.terminal(), "Passphrase: ")));
      invocation.output().confirm(Output.fields("keyId", id), "imported the key " + id);
    }
  }

  @Command(
      name = "admit",
      description = "As a private zone's signer, print a membership for another key.")
  static final class Admit implements Action {
    @Parameters(index = "0", paramLabel = "ZONE_ID", description = "From hapax attest.")
    String zoneId = "";

    @Parameters(
        index = "1",
        paramLabel = "KEY_ID",
        description = "From the newcomer's hapax key show.")
    String keyId = "";

    @Override
    public void runIn(Invocation invocation) {
      String membership = new ClientKeys(invocation.settings()).admit(zoneId, keyId);
      invocation.output().result(Output.fields("membership", membership), membership);
    }
  }

  @Command(name = "join", description = "Keep a membership that a zone's signer made for this key.")
  static final class Join implements Action {
    @Parameters(paramLabel = "FILE|-")
    String file = "";

    @Override
    public void runIn(Invocation invocation) throws IOException {
      String zoneId = new ClientKeys(invocation.settings()).join(SecretFiles.read(file));
      invocation.output().confirm(Output.fields("zoneId", zoneId), "joined the zone " + zoneId);
    }
  }

  @Command(
      name = "group",
      description = "Form a group of key managers, and print it for HAPAX_KEY_GROUP.")
  static final class Group implements Action {
    @Parameters(
        arity = "1..*",
        paramLabel = "PROFILE",
        description = "One for each key manager's server.")
    List<String> profiles = new ArrayList<>();

    @Option(
        names = "--quorum",
        paramLabel = "N",
        description = "How many of them make a key (default: all).")
    Optional<Integer> quorum = Optional.empty();

    @Override
    public void runIn(Invocation invocation) {
      String group =
          KeyGroups.form(invocation.localSettings(), profiles, quorum.orElse(profiles.size()));
      invocation.output().result(Output.fields("group", group), group);
    }
  }
}
