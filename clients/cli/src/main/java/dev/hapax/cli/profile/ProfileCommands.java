package dev.hapax.cli.profile;

import static java.util.Objects.requireNonNull;

import dev.hapax.cli.files.SecretFiles;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.settings.SettingsFile;
import dev.hapax.sdk.trust.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "profile",
    description = "Save and show settings.",
    subcommands = {
      ProfileCommands.Save.class,
      ProfileCommands.ListAll.class,
      ProfileCommands.Show.class
    })
public final class ProfileCommands {
  @Command(name = "save", description = "Replace the profile's settings. Its key and pins stay.")
  static final class Save implements Action {
    @Parameters(
        arity = "0..*",
        paramLabel = "FILE|-",
        description = "Such as tenant.env. With none, the environment is saved.")
    List<String> files = new ArrayList<>();

    @Override
    public void runIn(Invocation invocation) throws IOException {
      Map<String, String> values = files.isEmpty() ? invocation.variables() : new HashMap<>();
      for (String file : files) {
        values.putAll(SettingsFile.parse(file, TextFiles.decode(SecretFiles.read(file))));
      }
      if (values.getOrDefault("HAPAX_URL", "").isBlank()) {
        throw Failure.usage("there is no HAPAX_URL to save");
      }
      for (String name : values.keySet()) {
        if (!files.isEmpty()
            && name.toUpperCase(Locale.ROOT).startsWith("HAPAX_")
            && !SavedSettings.NAMES.contains(name)) {
          invocation.output().warn("left out " + name + ", which is not a client's setting");
        }
      }
      if (!files.isEmpty()) {
        reviewTrust(values, invocation.output());
      }
      Path saved = invocation.localSettings().folder().resolve(SettingsFile.NAME);
      SecretFiles.replace(saved, SavedSettings.format(values));
      invocation.output().confirm(Output.fields("file", saved.toString()), "saved " + saved);
    }

    /** The file often comes from the operator, who must not choose what the client trusts. */
    private static void reviewTrust(Map<String, String> values, Output output) {
      for (String name : List.of("HAPAX_SGX_ROOT", "HAPAX_SGX_TCB_STATUSES")) {
        if (values.remove(name) != null) {
          output.warn(
              "left out %s, which could pass a fake enclave for a real one; to save it, put it in the environment and name no file"
                  .formatted(name));
        }
      }
      if (values.getOrDefault("HAPAX_ALLOW_SIMULATED", "").strip().equalsIgnoreCase("true")) {
        output.notice(
            "This accepts a simulated enclave at %s, where root on the server can read what you store."
                .formatted(values.get("HAPAX_URL")));
      }
      if (!values.getOrDefault("HAPAX_CLUSTER_ID", "").isBlank()) {
        output.notice(
            "This trusts the cluster %s. Check that id with the cluster's owner, not with its operator."
                .formatted(values.get("HAPAX_CLUSTER_ID")));
      }
    }
  }

  @Command(name = "list", description = "List the profiles.")
  static final class ListAll implements Action {
    @Override
    public void runIn(Invocation invocation) throws IOException {
      Path home = requireNonNull(invocation.localSettings().folder().getParent());
      if (Files.exists(home)) {
        try (Stream<Path> folders = Files.list(home)) {
          folders
              .filter(Files::isDirectory)
              .map(folder -> String.valueOf(folder.getFileName()))
              .sorted()
              .forEach(name -> invocation.output().result(Output.fields("profile", name), name));
        }
      }
    }
  }

  @Command(name = "show", description = "Show the settings in effect, without the tokens.")
  static final class Show implements Action {
    @Override
    public void runIn(Invocation invocation) {
      ClientSettings settings = invocation.settings();
      Map<String, Object> shown = Output.fields("folder", settings.folder().toString());
      for (String name : SavedSettings.NAMES) {
        settings
            .get(name)
            .ifPresent(value -> shown.put(name, name.endsWith("_TOKEN") ? "(set)" : value));
      }
      invocation.output().table(shown);
    }
  }
}
