package dev.hapax.cli.backup;

import dev.hapax.cli.invocation.StopSignal;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.ThrottledWarnings;
import dev.hapax.mount.fuse.SnapshotMount;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.Snapshots;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "mount",
    description = "Show all snapshots in an empty folder, read-only, until it is stopped.")
final class MountSnapshotsCommand extends BackupAction {
  @Parameters(index = "1", paramLabel = "MOUNTPOINT")
  Path mountPoint = Path.of("");

  @Mixin FilterOptions filter = new FilterOptions();

  @Override
  void run(Backups backups, Output output) throws IOException {
    SnapshotMount.requirePossible(mountPoint);
    Snapshots snapshots = backups.snapshots();
    List<SnapshotInfo> shown = filter.list(snapshots, output);
    // After damage the latest is unknown, because a damaged snapshot may be the latest.
    Optional<SnapshotInfo> latest =
        shown.isEmpty() || output.hasFailed()
            ? Optional.empty()
            : Optional.of(filter.choose(snapshots, "latest"));
    try (var mount =
        new SnapshotMount(snapshots, shown, latest, mountPoint, new ThrottledWarnings(output))) {
      output.result(Output.fields("mountPoint", mountPoint), bucket + " is at " + mountPoint);
      StopSignal.awaitWhile(mount::isMounted);
    }
  }
}
