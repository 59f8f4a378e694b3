package dev.hapax.standalone;

import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code hapax} command. */
@Command(
    name = "hapax",
    description = "Storage that keeps each piece of data once, and that its operator cannot read.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    subcommands = ServeCommand.class)
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    // Virtual threads here compress and sync files, which holds their carriers. With only one
    // carrier for each core, short requests would queue behind them.
    int carriers = Math.max(16, 2 * Runtime.getRuntime().availableProcessors());
    System.getProperties()
        .putIfAbsent("jdk.virtualThreadScheduler.parallelism", Integer.toString(carriers));
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"hapax " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
