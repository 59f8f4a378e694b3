package dev.hapax.standalone;

import dev.hapax.host.Jvm;
import dev.hapax.standalone.cluster.ClusterCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The {@code hapax} command. */
@Command(
    name = "hapax",
    description = "Storage that keeps each piece of data once, and that its operator cannot read.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    subcommands = {ServeCommand.class, ClusterCommand.class})
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    Jvm.prepare();
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"hapax " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
