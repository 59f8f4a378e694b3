package dev.hapax.cli.backup;

import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.ForgetResult;
import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.SnapshotFilter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "forget",
    description =
        "Remove snapshots, and give their space back. The rules hold for each host and list of paths, and a snapshot stays if any rule keeps it.",
    sortOptions = false)
final class ForgetCommand extends BackupAction {
  @Parameters(index = "1..*", paramLabel = "ID", description = "Remove these, in place of rules.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--keep-last",
      paramLabel = "N",
      converter = BackupConverters.Count.class,
      description = "Keep the newest N.")
  int last;

  @Option(
      names = "--keep-hourly",
      paramLabel = "N",
      converter = BackupConverters.Count.class,
      description = "Keep the newest of each of the last N hours that have one.")
  int hourly;

  @Option(
      names = "--keep-daily",
      paramLabel = "N",
      converter = BackupConverters.Count.class,
      description = "Keep the newest of each of the last N days that have one.")
  int daily;

  @Option(
      names = "--keep-weekly",
      paramLabel = "N",
      converter = BackupConverters.Count.class,
      description = "Keep the newest of each of the last N weeks that have one.")
  int weekly;

  @Option(
      names = "--keep-monthly",
      paramLabel = "N",
      converter = BackupConverters.Count.class,
      description = "Keep the newest of each of the last N months that have one.")
  int monthly;

  @Option(
      names = "--keep-yearly",
      paramLabel = "N",
      converter = BackupConverters.Count.class,
      description = "Keep the newest of each of the last N years that have one.")
  int yearly;

  @Option(
      names = "--keep-within",
      paramLabel = "SPAN",
      converter = BackupConverters.Span.class,
      description = "Keep all from this long before the newest: 12h, 30d, 8w, 6m (months), 1y.")
  Duration within = Duration.ZERO;

  @Mixin FilterOptions filter = new FilterOptions();

  @Option(
      names = {"-n", "--dry-run"},
      description = "Say what would go, and change nothing.")
  boolean isDryRun;

  @Option(
      names = "--max-unused",
      paramLabel = "PERCENT",
      converter = BackupConverters.Percent.class,
      description = "Rewrite packs until at most this much is unused (5).")
  double maxUnused = ForgetOptions.DEFAULT.maxUnusedPercent();

  @Option(
      names = "--grace",
      paramLabel = "SPAN",
      converter = BackupConverters.Span.class,
      description = "Drop what a backup has sent if it has been silent for so long (7d).")
  Duration grace = ForgetOptions.DEFAULT.grace();

  @Override
  void run(Backups backups, Output output) {
    var policy = new KeepPolicy(last, hourly, daily, weekly, monthly, yearly, within);
    var options = new ForgetOptions(isDryRun, maxUnused, grace);
    if (ids.isEmpty() && policy.equals(KeepPolicy.NONE)) {
      throw Failure.usage(
          "say what to keep, as with --keep-daily 7, or give the ids of the snapshots to remove");
    }
    if (!ids.isEmpty()
        && !(policy.equals(KeepPolicy.NONE) && filter.toFilter().equals(SnapshotFilter.ALL))) {
      throw Failure.usage("give either ids, or rules and filters");
    }
    ForgetResult result =
        ids.isEmpty()
            ? backups.forget(policy, filter.toFilter(), options)
            : backups.forget(ids, options);
    result.decisions().forEach(it -> print(it, output));
    long forgotten = result.decisions().stream().filter(it -> it.reasons().isEmpty()).count();
    output.confirm(
        Output.fields(
            "forgotten", forgotten, "freedBytes", result.freedBytes(), "dryRun", isDryRun),
        (isDryRun ? "would forget %s and free %s" : "forgot %s and freed %s")
            .formatted(
                SnapshotOutput.count(forgotten, "snapshot"), Text.size(result.freedBytes())));
    if (!ids.isEmpty() && forgotten < result.decisions().size()) {
      throw new Failure(ExitCode.DENIED, "a locked snapshot stays until its lock ends");
    }
  }

  private static void print(ForgetResult.Decision decision, Output output) {
    boolean isKept = !decision.reasons().isEmpty();
    Map<String, Object> fields =
        decision
            .snapshot()
            .map(SnapshotOutput::fieldsOf)
            .orElseGet(() -> Output.fields("id", decision.id()));
    fields.putAll(Output.fields("kept", isKept, "reasons", decision.reasons()));
    String line =
        decision
            .snapshot()
            .map(SnapshotOutput::lineOf)
            .orElse(SnapshotOutput.shortId(decision.id()));
    output.confirm(
        fields,
        isKept
            ? "keep    " + line + "  (" + String.join(", ", decision.reasons()) + ")"
            : "forget  " + line);
  }
}
