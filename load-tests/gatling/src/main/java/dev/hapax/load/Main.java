package dev.hapax.load;

import dev.hapax.load.simulations.Mixed;
import dev.hapax.load.simulations.Nightly;
import dev.hapax.load.simulations.Noisy;
import dev.hapax.load.simulations.Restore;
import dev.hapax.load.simulations.Small;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Exits with 0 if the run passed, 1 if it failed, and 2 if it could not be made as asked. */
@Command(
    name = "load",
    synopsisSubcommandLabel = "SIMULATION",
    commandListHeading = "Simulations:%n",
    description = "Loads Hapax and verifies what it reads. Needs HAPAX_ADMIN_TOKEN.")
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "show this")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(run(System.getenv(), arguments));
  }

  static int run(Map<String, String> environment, String... arguments) {
    return new CommandLine(new Main())
        .addSubcommand(new Nightly(environment))
        .addSubcommand(new Small(environment))
        .addSubcommand(new Restore(environment))
        .addSubcommand(new Noisy(environment))
        .addSubcommand(new Mixed(environment))
        .setExecutionExceptionHandler((problem, _, _) -> {
          boolean explained = problem instanceof IllegalArgumentException;
          System.err.println("load: " + (explained ? problem.getMessage() : problem));
          return CommandLine.ExitCode.USAGE;
        })
        .execute(arguments);
  }
}
