package dev.hapax.cli.profile;

import dev.hapax.cli.files.SecretFiles;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.KeyGroups;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "key",
    description = "Manage the profile's key, which opens its sealed and client-encrypted buckets.",
    subcommands = {
      KeyCommands.Show.class,
      KeyCommands.Export.class,
      KeyCommands.Import.class,
      KeyCommands.Admit.class,
      KeyCommands.Join.class,
      KeyCommands.Group.class
    })
public final class KeyCommands {
  @Command(
      name = "show",
      description = "Show the key's public parts. Makes the key if there is none.")
  static final class Show implements Action {
    @Override
    public void runIn(Invocation invocation) {
      var keys = new ClientKeys(invocation.localSettings());
      invocation.output().table(Output.fields("keyId", keys.id(), "zoneSigner", keys.zoneSigner()));
    }
  }

  @Command(
      name = "export",
      description = "Write the secret key, pins and memberships to a new file.")
  static final class Export implements Action {
    @Parameters(paramLabel = "FILE|-")
    String file = "";

    @Override
    public void runIn(Invocation invocation) throws IOException {
      String secret = new ClientKeys(invocation.settings()).export();
      if (file.equals("-")) {
        invocation.output().result(Output.fields("export", secret), secret);
      } else {
        SecretFiles.create(Path.of(file), secret + "\n");
        invocation.output().confirm(Output.fields("file", file), "wrote the secret key to " + file);
      }
    }
  }

  @Command(name = "import", description = "Take an exported key. Never replaces another.")
  static final class Import implements Action {
    @Parameters(paramLabel = "FILE|-")
    String file = "";

    @Override
    public void runIn(Invocation invocation) throws IOException {
      String id = new ClientKeys(invocation.localSettings()).importFrom(SecretFiles.read(file));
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
