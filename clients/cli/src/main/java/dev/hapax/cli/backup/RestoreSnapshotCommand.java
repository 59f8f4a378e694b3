package dev.hapax.cli.backup;

import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.IncompleteRestoreException;
import dev.hapax.sdk.RestoreOptions;
import dev.hapax.sdk.RestoreResult;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.Snapshots;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description =
        "Bring a snapshot back into a folder. It replaces files of the same names, and leaves the others.")
final class RestoreSnapshotCommand extends BackupAction {
  @Parameters(
      index = "1",
      paramLabel = "SNAPSHOT",
      description = "An id, the start of one, or latest.")
  String name = "";

  @Parameters(index = "2", paramLabel = "TARGET")
  String target = "";

  @Option(
      names = "--include",
      paramLabel = "PATTERN",
      description = "Only what matches, such as /etc/hosts or '*.odt'.")
  List<String> includes = new ArrayList<>();

  @Option(
      names = "--salvage",
      description =
          "Ask for the files near damage one by one. That may save more, and shows the server their sizes.")
  boolean salvages;

  @Mixin FilterOptions filter = new FilterOptions();

  @Override
  void run(Backups backups, Output output) throws IOException {
    if (target.isEmpty()) {
      throw Failure.usage("the target is empty");
    }
    Snapshots snapshots = backups.snapshots();
    SnapshotInfo snapshot = filter.choose(snapshots, name);
    if (snapshot.problems() > 0) {
      output.warn(
          "The backup that made this snapshot met "
              + SnapshotOutput.count(snapshot.problems(), "problem")
              + ", so it may lack files.");
    }
    RestoreResult result;
    try {
      result =
          snapshots.restore(
              snapshot,
              Path.of(target),
              new RestoreOptions(includes, salvages),
              new ProgressReporter(output));
    } catch (IncompleteRestoreException e) {
      throw Failure.failed(
          e.getMessage() + (salvages ? "" : ". If data is damaged, --salvage may save more"));
    }
    output.confirm(
        Output.fields(
            "id",
            snapshot.id(),
            "target",
            target,
            "files",
            result.files(),
            "bytes",
            result.bytes()),
        "restored %s (%s) from the snapshot %s of %s, made on %s at %s"
            .formatted(
                SnapshotOutput.count(result.files(), "file"),
                Text.size(result.bytes()),
                SnapshotOutput.shortId(snapshot.id()),
                String.join(" ", snapshot.paths()),
                snapshot.host(),
                Text.time(snapshot.time())));
  }
}
