package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.RetentionMode;
import java.time.Instant;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "retention", description = "Show or set until when a version cannot be deleted.")
public final class RetentionCommand implements Action {
  @Mixin ChosenVersion version = new ChosenVersion();

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      converter = Converters.Mode.class,
      description = "governance; or compliance, which nobody can shorten.")
  Optional<RetentionMode> mode = Optional.empty();

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = Converters.Time.class,
      description = "As 2030-01-31 or 2030-01-31T18:00:00Z.")
  Optional<Instant> until = Optional.empty();

  @Option(names = "--clear", description = "Lift the retention.")
  boolean clear;

  @Option(
      names = "--bypass-governance",
      description = "Needed to shorten, lift or change the mode of a retention in governance mode.")
  boolean bypassGovernance;

  @Override
  public void runIn(Invocation invocation) {
    boolean changes = clear || mode.isPresent();
    if (mode.isPresent() != until.isPresent()
        || (clear && mode.isPresent())
        || (bypassGovernance && !changes)) {
      throw Failure.usage("to change the retention, give either --mode and --until, or --clear");
    }
    Optional<Retention> retention = mode.map(it -> new Retention(it, until.orElseThrow()));
    ChosenVersion.Change change =
        (versions, object, id) ->
            versions.setRetention(object.bucket(), object.key(), id, retention, bypassGovernance);
    version.changeAndShow(invocation, changes ? Optional.of(change) : Optional.empty());
  }
}
