package dev.hapax.cli.backup;

import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.FileChange;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.SnapshotFile;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.Snapshots;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The commands that look into snapshots. */
final class BrowseCommands {
  private static final String SNAPSHOT = "An id, the start of one, or latest.";

  private BrowseCommands() {}

  @Command(name = "list", description = "List the snapshots, oldest first.")
  static final class ListSnapshots extends BackupAction {
    @Mixin FilterOptions filter = new FilterOptions();

    @Override
    void run(Backups backups, Output output) {
      filter
          .list(backups.snapshots(), output)
          .forEach(it -> output.result(SnapshotOutput.fieldsOf(it), SnapshotOutput.lineOf(it)));
    }
  }

  @Command(name = "ls", description = "List the files of a snapshot, or all below one path.")
  static final class ListFiles extends BackupAction {
    @Parameters(index = "1", paramLabel = "SNAPSHOT", description = SNAPSHOT)
    String snapshot = "";

    @Parameters(index = "2", arity = "0..1", paramLabel = "PATH")
    String path = "";

    @Mixin FilterOptions filter = new FilterOptions();

    @Override
    void run(Backups backups, Output output) {
      Snapshots snapshots = backups.snapshots();
      SnapshotFile top = snapshots.root(filter.choose(snapshots, snapshot)).resolve(path);
      Consumer<SnapshotFile> print =
          file -> output.result(SnapshotOutput.fieldsOf(file), SnapshotOutput.lineOf(file));
      if (top.type() == SnapshotFile.Type.FOLDER) {
        top.forEachBelow(List.of(), print);
      } else {
        print.accept(top);
      }
    }
  }

  @Command(
      name = "find",
      description = "Find files in all snapshots. It exits with 3 if there are none.")
  static final class Find extends BackupAction {
    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "PATTERN",
        description = "Such as '*.odt' or /etc/hosts.")
    List<String> patterns = new ArrayList<>();

    @Mixin FilterOptions filter = new FilterOptions();

    private boolean hasFound;

    @Override
    void run(Backups backups, Output output) {
      Snapshots snapshots = backups.snapshots();
      for (SnapshotInfo snapshot : filter.list(snapshots, output)) {
        try {
          snapshots.root(snapshot).forEachBelow(patterns, file -> print(snapshot, file, output));
        } catch (HapaxException e) {
          if (!e.code().equals("damaged")) {
            throw e;
          }
          output.fail(Failure.of(e).about(SnapshotOutput.shortId(snapshot.id())));
        }
      }
      if (!hasFound) {
        throw new Failure(ExitCode.NOT_FOUND, "no snapshot has such a file");
      }
    }

    private void print(SnapshotInfo snapshot, SnapshotFile file, Output output) {
      hasFound = true;
      Map<String, Object> fields =
          Output.fields("snapshot", snapshot.id(), "time", snapshot.time());
      fields.putAll(SnapshotOutput.fieldsOf(file));
      output.result(
          fields, SnapshotOutput.shortId(snapshot.id()) + "  " + SnapshotOutput.lineOf(file));
    }
  }

  @Command(
      name = "diff",
      description =
          "Show what differs between two snapshots: + added, - removed, M modified, m only its metadata.")
  static final class Diff extends BackupAction {
    @Parameters(index = "1", paramLabel = "BEFORE", description = SNAPSHOT)
    String before = "";

    @Parameters(index = "2", paramLabel = "AFTER")
    String after = "";

    @Mixin FilterOptions filter = new FilterOptions();

    @Override
    void run(Backups backups, Output output) {
      Snapshots snapshots = backups.snapshots();
      snapshots.diff(
          filter.choose(snapshots, before),
          filter.choose(snapshots, after),
          change -> {
            Map<String, Object> fields =
                Output.fields("change", change.kind().name().toLowerCase(Locale.ROOT));
            fields.putAll(SnapshotOutput.fieldsOf(change.file()));
            output.result(
                fields, signOf(change.kind()) + " " + SnapshotOutput.pathOf(change.file()));
          });
    }

    private static String signOf(FileChange.Kind kind) {
      return switch (kind) {
        case ADDED -> "+";
        case REMOVED -> "-";
        case MODIFIED -> "M";
        case METADATA -> "m";
      };
    }
  }

  @Command(name = "dump", description = "Write one file of a snapshot to standard output.")
  static final class Dump extends BackupAction {
    @Parameters(index = "1", paramLabel = "SNAPSHOT", description = SNAPSHOT)
    String snapshot = "";

    @Parameters(index = "2", paramLabel = "PATH")
    String path = "";

    @Mixin FilterOptions filter = new FilterOptions();

    @Override
    void run(Backups backups, Output output) throws IOException {
      Snapshots snapshots = backups.snapshots();
      try (InputStream file =
          snapshots.root(filter.choose(snapshots, snapshot)).resolve(path).open(0)) {
        output.data(file);
      }
    }
  }
}
