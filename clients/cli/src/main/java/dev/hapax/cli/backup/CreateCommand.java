package dev.hapax.cli.backup;

import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.BackupResult;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.trust.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Stack;
import java.util.regex.Matcher;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "create",
    description = "Make a snapshot of files and folders, or of what a command prints.",
    sortOptions = false,
    footer = {
      "",
      "It exits with 8 if the snapshot lacks a file, or a file changed while it was read."
    })
final class CreateCommand extends BackupAction {
  private static final int MAX_EXCLUDE_FILE_BYTES = 4 << 20;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "PATH",
      description = "With --from-command, the command and its arguments, after --.")
  List<String> operands = new ArrayList<>();

  @Option(
      names = "--exclude",
      paramLabel = "PATTERN",
      description = "Leave out what matches, such as node_modules, '*.tmp' or /var/tmp.")
  List<String> excludes = new ArrayList<>();

  @Option(
      names = "--exclude-file",
      paramLabel = "FILE",
      description = "Take such patterns from a file, one a line.")
  List<Path> excludeFiles = new ArrayList<>();

  @Option(names = "--exclude-caches", description = "Leave out what lies beside a CACHEDIR.TAG.")
  boolean excludesCaches;

  @Option(
      names = {"-x", "--one-file-system"},
      description = "Do not enter mount points.")
  boolean oneFileSystem;

  @Option(names = "--tag", paramLabel = "TAG", description = "A label for the snapshot.")
  List<String> tags = new ArrayList<>();

  @Option(
      names = "--host",
      paramLabel = "NAME",
      description = "The machine's name (default: its host name).")
  Optional<String> host = Optional.empty();

  @Option(
      names = "--time",
      paramLabel = "TIME",
      converter = BackupConverters.When.class,
      description = "The snapshot's time (default: now).")
  Optional<Instant> time = Optional.empty();

  @Option(
      names = "--as",
      paramLabel = "PATH",
      description = "Store the one PATH under this one, as for a snapshot of a file system.")
  Optional<Path> logicalPath = Optional.empty();

  @Option(
      names = "--from-command",
      preprocessor = RequiresDashes.class,
      paramLabel = "FILE",
      description = "Store the command's output as this file, if it exits with 0.")
  Optional<String> commandFile = Optional.empty();

  @Option(names = "--full", description = "Read and send everything anew, as after damage.")
  boolean isFull;

  @Option(
      names = {"-n", "--dry-run"},
      description = "Name the files that it would read, and store nothing.")
  boolean isDryRun;

  /** Requires "--", or the command's own -h or -n would be taken for an option of hapax. */
  static final class RequiresDashes implements CommandLine.IParameterPreprocessor {
    @Override
    public boolean preprocess(
        Stack<String> rest,
        CommandSpec command,
        CommandLine.Model.ArgSpec option,
        Map<String, Object> info) {
      if (!rest.contains("--")) {
        throw new CommandLine.ParameterException(
            command.commandLine(), "put -- before the command");
      }
      return false;
    }
  }

  @Override
  void run(Backups backups, Output output) throws IOException {
    var options =
        new BackupOptions(
            patterns(),
            excludesCaches,
            oneFileSystem,
            tags,
            host,
            time,
            logicalPath,
            isFull,
            isDryRun);
    var reporter =
        new ProgressReporter(output) {
          @Override
          public void read(String path, long size) {
            output.confirm(Output.fields("path", path, "size", size), path);
          }
        };
    BackupResult result =
        commandFile.isPresent()
            ? backups.createFromCommand(
                commandFile.get(), new ProcessBuilder(operands), options, reporter)
            : backups.create(operands.stream().map(Path::of).toList(), options, reporter);
    report(result, output);
  }

  private void report(BackupResult result, Output output) {
    SnapshotInfo snapshot = result.snapshot();
    Map<String, Object> fields = SnapshotOutput.fieldsOf(snapshot);
    fields.putAll(
        Output.fields(
            "filesRead",
            result.filesRead(),
            "addedBytes",
            result.addedBytes(),
            "dryRun",
            isDryRun));
    if (isDryRun) {
      fields.remove("id");
    }
    output.confirm(
        fields,
        "%s of %s (%s); read %d and %s %s"
            .formatted(
                isDryRun
                    ? "would make a snapshot"
                    : "made the snapshot " + SnapshotOutput.shortId(snapshot.id()),
                SnapshotOutput.count(snapshot.files(), "file"),
                Text.size(snapshot.bytes()),
                result.filesRead(),
                isDryRun ? "would send" : "sent",
                Text.size(result.addedBytes())));
    if (snapshot.problems() > 0) {
      output.fail(
          new Failure(
              ExitCode.INCOMPLETE,
              "the backup met "
                  + SnapshotOutput.count(snapshot.problems(), "problem")
                  + "; see above"));
    }
  }

  /** Returns the files' patterns first, so that those of the command line override them. */
  private List<String> patterns() throws IOException {
    List<String> patterns = new ArrayList<>();
    for (Path file : excludeFiles) {
      try (InputStream input = Files.newInputStream(file)) {
        byte[] bytes = input.readNBytes(MAX_EXCLUDE_FILE_BYTES + 1);
        if (bytes.length > MAX_EXCLUDE_FILE_BYTES) {
          throw Failure.usage(file + " has over 4 MiB, which is too much for a list of patterns");
        }
        TextFiles.decode(bytes)
            .lines()
            .map(String::strip)
            .filter(it -> !it.isEmpty() && !it.startsWith("#"))
            .forEach(patterns::add);
      }
    }
    patterns.addAll(excludes);
    // No shell has expanded ~ in a file's patterns, which would then silently match nothing.
    String home =
        Matcher.quoteReplacement(
            Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home")));
    return patterns.stream()
        .map(it -> it.replaceFirst("^(!?)(~|\\$HOME|\\$\\{HOME})(?=/)", "$1" + home))
        .toList();
  }
}
