package dev.hapax.cli;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import java.util.Set;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;

@Command(name = "completion", description = "Print a completion script: source <(hapax completion)")
final class CompletionCommand implements Action {
  @Parameters(arity = "0..1", paramLabel = "bash|zsh", description = "One script serves both.")
  String shell = "bash";

  @Override
  public void runIn(Invocation invocation) {
    if (!Set.of("bash", "zsh").contains(shell)) {
      throw Failure.usage("there is completion for bash and zsh, not " + shell);
    }
    CommandLine all = Main.commandLine(invocation).addSubcommand("serve", CommandSpec.create());
    invocation.output().verbatim(AutoComplete.bash("hapax", all));
  }
}
