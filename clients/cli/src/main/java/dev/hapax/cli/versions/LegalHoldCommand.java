package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "legal-hold",
    description = "Show, set or lift a hold that keeps a version from being deleted.")
public final class LegalHoldCommand implements Action {
  @Mixin ChosenVersion version = new ChosenVersion();

  @Parameters(index = "1", arity = "0..1", paramLabel = "on|off")
  Optional<String> state = Optional.empty();

  @Override
  public void runIn(Invocation invocation) {
    version.changeAndShow(invocation, state.map(LegalHoldCommand::changeTo));
  }

  private static ChosenVersion.Change changeTo(String state) {
    if (!state.equalsIgnoreCase("on") && !state.equalsIgnoreCase("off")) {
      throw Failure.usage("a legal hold is on or off, not " + state);
    }
    return (versions, object, id) ->
        versions.setLegalHold(object.bucket(), object.key(), id, state.equalsIgnoreCase("on"));
  }
}
