package dev.hapax.cli.backup;

import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.VerifyResult;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description =
        "Check that every snapshot's folders can be read, and that the packs they need are there.")
final class VerifyCommand extends BackupAction {
  @Option(names = "--read-data", description = "Also read all files, and check their hashes.")
  boolean readsAll;

  @Option(
      names = "--sample",
      paramLabel = "PERCENT",
      converter = BackupConverters.Percent.class,
      description = "Read only a random share of the data.")
  Optional<Double> sample = Optional.empty();

  @Override
  void run(Backups backups, Output output) {
    double percent = sample.orElse(readsAll ? 100.0 : 0.0);
    VerifyResult result = backups.verify(percent, new ProgressReporter(output));
    output.confirm(
        Output.fields("snapshots", result.snapshots(), "readBytes", result.readBytes()),
        "found no damage in %s; %s"
            .formatted(
                SnapshotOutput.count(result.snapshots(), "snapshot"),
                percent == 0
                    ? "--read-data checks the files' content too"
                    : "read " + Text.size(result.readBytes()) + " of their files"));
  }
}
