package dev.hapax.cli.admin;

import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.AdminClient;
import java.io.Console;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "remove", description = "Destroy a tenant's key, and so all its data, for good.")
final class RemoveTenantCommand implements AdminAction {
  @Parameters(paramLabel = "NAME")
  String name = "";

  @Option(names = "--yes", description = "Do not ask.")
  boolean yes;

  @Option(
      names = "--bypass-governance",
      description = "Also if it has legal holds, or versions retained in governance mode.")
  boolean bypassGovernance;

  @Override
  public void runWith(AdminClient admin, Output output) {
    if (!yes) {
      requireConfirmation();
    }
    admin.removeTenant(name, bypassGovernance);
    output.confirm(Output.fields("name", name), "removed the tenant " + name);
  }

  // From Java 22 to 24 there is a console even without a terminal, but not since.
  @SuppressWarnings("SystemConsoleNull")
  private void requireConfirmation() {
    Console console = System.console();
    if (console == null || !console.isTerminal()) {
      throw Failure.usage("this destroys all of the tenant's data; without a terminal, add --yes");
    }
    String answer =
        console.readLine(
            "This destroys all data of the tenant %s for good. Type its name to go on: ",
            Text.printable(name));
    if (answer == null || !answer.strip().equals(name)) {
      throw Failure.failed("nothing was removed");
    }
  }
}
