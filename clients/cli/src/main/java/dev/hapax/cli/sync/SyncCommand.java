package dev.hapax.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.Workers;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Progress;
import dev.hapax.sdk.HapaxClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sync",
    description = "Copy what has changed from a folder to a bucket, or back.",
    footer = {
      "",
      "Write hapax://BUCKET/PREFIX or ./FOLDER to say which side is which. Otherwise",
      "SOURCE is the folder if it exists here, and the bucket if it does not."
    })
public final class SyncCommand implements Action {
  @Parameters(index = "0", paramLabel = "SOURCE")
  String source = "";

  @Parameters(index = "1", paramLabel = "TARGET")
  String target = "";

  @Option(
      names = "--delete",
      description = "Then delete what only the target has, unless anything failed.")
  boolean delete;

  @Option(
      names = {"-n", "--dry-run"},
      description = "Say what would be done, and change nothing.")
  boolean dryRun;

  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "N",
      description = "Files at a time (4).")
  int jobCount = 4;

  private final AtomicLong copied = new AtomicLong();
  private final AtomicLong unchanged = new AtomicLong();
  private final AtomicLong deleted = new AtomicLong();

  @Override
  public void runIn(Invocation invocation) throws IOException {
    SyncSides sides =
        SyncSides.of(source, target, side -> Files.exists(Path.of(side), NOFOLLOW_LINKS));
    Output output = invocation.output();
    var workers = new Workers(output, jobCount);
    try (HapaxClient client = invocation.client()) {
      LocalTree local =
          sides.upload() || Files.exists(sides.folder())
              ? LocalTree.read(sides.folder())
              : LocalTree.empty();
      SortedMap<String, Stamp> remote = list(client, sides);
      local.unreadable().forEach(output::fail);
      SyncDirection direction =
          sides.upload()
              ? new SyncUpload(client, sides, local, remote)
              : new SyncDownload(client, sides, local, remote);
      SyncPlan plan = direction.plan();
      plan.skipped().forEach((name, kind) -> output.notice("skipped the " + kind + " " + name));
      plan.refused().forEach((name, reason) -> output.fail(Failure.failed(reason).about(name)));
      copy(direction, plan.candidates(), sides.upload() ? "upload" : "download", workers, output);
      if (delete) {
        delete(direction, plan.surplus(), workers, output);
      }
      output.confirm(
          Output.fields(
              "copied",
              copied.get(),
              "unchanged",
              unchanged.get(),
              "deleted",
              deleted.get(),
              "skipped",
              plan.skipped().size(),
              "complete",
              !output.hasFailed(),
              "dryRun",
              dryRun),
          "%s%s copied, %s unchanged, %s deleted, %s skipped%s"
              .formatted(
                  dryRun ? "dry run: " : "",
                  copied,
                  unchanged,
                  deleted,
                  plan.skipped().size(),
                  output.hasFailed() ? "; INCOMPLETE" : ""));
    }
  }

  private static SortedMap<String, Stamp> list(HapaxClient client, SyncSides sides) {
    Location prefix = sides.remote();
    SortedMap<String, Stamp> objects = new TreeMap<>();
    client
        .listAll(prefix.bucket(), prefix.key())
        .forEach(object ->
            objects.put(
                prefix.relativize(object.key()), new Stamp(object.size(), object.modified())));
    // Most likely a typing error, and with --delete it would empty the folder.
    if (!sides.upload() && objects.isEmpty() && !prefix.key().isEmpty()) {
      throw new Failure(ExitCode.NOT_FOUND, "there is nothing under " + prefix);
    }
    return objects;
  }

  private void copy(
      SyncDirection direction, List<String> names, String action, Workers workers, Output output) {
    var progress = new Progress(output, names.stream().mapToLong(direction::sizeOf).sum());
    workers.forEach(
        names.stream(),
        name -> {
          if (!direction.differs(name)) {
            unchanged.incrementAndGet();
            progress.skip(direction.sizeOf(name));
            return;
          }
          if (!dryRun) {
            direction.copy(name, progress);
          }
          copied.incrementAndGet();
          report(output, action, name);
        });
  }

  private void delete(SyncDirection direction, List<String> names, Workers workers, Output output) {
    // What looks surplus may be the only copy of a renamed file that failed.
    if (output.hasFailed()) {
      output.warn("deleted nothing, because of the failures above");
      return;
    }
    workers.forEach(
        names.stream(),
        name -> {
          if (!dryRun) {
            direction.delete(name);
          }
          deleted.incrementAndGet();
          report(output, "delete", name);
        });
  }

  private void report(Output output, String action, String name) {
    output.confirm(
        Output.fields("action", action, "name", name),
        (dryRun ? "would " : "") + action + " " + name);
  }
}
