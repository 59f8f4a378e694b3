package dev.hapax.cli.invocation;

import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.HapaxException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What every command shares: the global options, the settings that follow, and the output. */
@Command(
    name = "hapax",
    description = "Storage that keeps each piece of data once, and that its operator cannot read.",
    footer = {
      "",
      "`hapax serve` runs a server, and `hapax cluster` a local cluster; see their --help.",
      "`hapax lab` compares the privacy policies on your data; see `hapax lab --help`.",
      "",
      "Exit codes: 0 all done, 1 failed, 2 usage, 3 not found, 4 precondition,",
      "5 untrusted server, 6 unavailable, 7 denied, 8 backup with problems."
    })
public final class Invocation {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The settings, key and pins to use (HAPAX_PROFILE).")
  @Nullable String profile;

  @Option(
      names = "--json",
      scope = ScopeType.INHERIT,
      description = "Print one JSON object a line.")
  boolean json;

  @Option(
      names = {"-q", "--quiet"},
      scope = ScopeType.INHERIT,
      description = "No progress, notices or confirmations.")
  boolean quiet;

  @Option(
      names = "--retries",
      paramLabel = "N",
      scope = ScopeType.INHERIT,
      description = "How often to try again (HAPAX_RETRIES; 5).")
  @Nullable String retries;

  private final Map<String, String> variables;
  private final Output output;

  public Invocation(Map<String, String> variables, OutputStream stdout, OutputStream stderr) {
    this.variables = variables;
    output = new Output(stdout, stderr, () -> json, () -> quiet);
  }

  public Output output() {
    return output;
  }

  /** Returns whether a prompt is allowed, which it is not with --quiet or --json. */
  public boolean mayAsk() {
    return !quiet && !json;
  }

  public Map<String, String> variables() {
    Map<String, String> all = new HashMap<>(variables);
    if (profile != null) {
      all.put("HAPAX_PROFILE", profile);
    }
    return all;
  }

  /** Returns the settings of a profile that need not exist yet. */
  public ClientSettings localSettings() {
    try {
      ClientSettings settings = ClientSettings.from(variables()).withNotices(output::notice);
      return retries == null ? settings : settings.with("HAPAX_RETRIES", retries);
    } catch (HapaxException e) {
      throw Failure.usage(Failure.of(e).reason());
    }
  }

  /** Requires the profile to exist, lest a typing error fall back on the environment's server. */
  public ClientSettings settings() {
    ClientSettings settings = localSettings();
    String name = variables().getOrDefault("HAPAX_PROFILE", "");
    if (!name.isEmpty() && !name.equals("default") && !Files.isDirectory(settings.folder())) {
      throw Failure.usage("there is no profile " + name + "; make it with hapax profile save");
    }
    return settings;
  }

  public HapaxClient client() {
    return new HapaxClient(settings());
  }
}
