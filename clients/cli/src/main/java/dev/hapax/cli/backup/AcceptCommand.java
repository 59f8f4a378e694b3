package dev.hapax.cli.backup;

import dev.hapax.cli.output.Output;
import dev.hapax.sdk.Backups;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "accept",
    description =
        "Take the backups as the server has them now, although this profile has seen more. Use it after a disaster recovery.")
final class AcceptCommand extends BackupAction {
  @Override
  void run(Backups backups, Output output) {
    List<String> lost = backups.accept();
    output.confirm(
        Output.fields("lost", lost),
        "accepted the backups as they are"
            + (lost.isEmpty()
                ? ""
                : "; these snapshots are lost: "
                    + String.join(" ", lost.stream().map(SnapshotOutput::shortId).toList())));
  }
}
