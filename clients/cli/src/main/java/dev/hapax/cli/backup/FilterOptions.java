package dev.hapax.cli.backup;

import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.Snapshots;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that pick snapshots, also for {@code latest}. */
final class FilterOptions {
  @Option(names = "--host", paramLabel = "NAME", description = "Only snapshots of this machine.")
  Optional<String> host = Optional.empty();

  @Option(
      names = "--path",
      paramLabel = "PATH",
      description = "Only snapshots that list this path.")
  List<Path> paths = new ArrayList<>();

  @Option(names = "--tag", paramLabel = "TAG", description = "Only snapshots with this tag.")
  List<String> tags = new ArrayList<>();

  SnapshotFilter toFilter() {
    return new SnapshotFilter(
        host, paths.stream().map(it -> it.toAbsolutePath().normalize().toString()).toList(), tags);
  }

  /** Finds a snapshot by an id, a prefix of an id, or {@code latest}. */
  SnapshotInfo choose(Snapshots snapshots, String name) {
    if (name.equals("latest")) {
      return snapshots.latest(toFilter());
    }
    SnapshotInfo snapshot = snapshots.find(name);
    if (!toFilter().matches(snapshot)) {
      throw new Failure(
          ExitCode.NOT_FOUND, "the snapshot " + name + " has another host, path or tag");
    }
    return snapshot;
  }

  /** Lists the matching snapshots. It reports damaged ones and goes on. */
  List<SnapshotInfo> list(Snapshots snapshots, Output output) {
    return snapshots.list(toFilter(), damage -> output.fail(Failure.of(damage)));
  }
}
