package dev.hapax.cli.sync;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.Workers;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.protocol.Limits;
import dev.hapax.sdk.HapaxClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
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
      var cache = new SyncCache(invocation.settings().folder(), sides, output::notice);
      var report = new SyncReport(output, sides.upload(), dryRun);
      var sync =
          new SyncContext(
              client,
              sides,
              local,
              list(client, sides),
              cache,
              report,
              dryRun,
              new ConcurrentHashMap<>());
      local.unreadable().forEach(output::fail);
      SyncDirection direction =
          sides.upload() ? new SyncUpload(sync, delete) : new SyncDownload(sync, delete);
      new SyncRun(sync, direction, workers, output).run(delete);
      report.summarize();
    }
  }

  private SortedMap<String, ListedObject> list(HapaxClient client, SyncSides sides) {
    Location prefix = sides.remote();
    SortedMap<String, ListedObject> objects = new TreeMap<>();
    client
        .listAll(prefix.bucket(), prefix.key())
        // A bucket's backups are no part of a mirrored folder, and --delete must not remove them.
        .filter(object -> !prefix.key().isEmpty() || !object.key().startsWith(Limits.BACKUP_PREFIX))
        .forEach(object ->
            objects.put(
                prefix.relativize(object.key()),
                new ListedObject(object.size(), object.etag(), object.modified())));
    boolean exists = !objects.isEmpty() || prefix.key().isEmpty();
    // The prefix's own object stands for the folder that the user named, which stays as it is.
    objects.computeIfPresent("", (_, object) -> object.size() == 0 ? null : object);
    // An empty source is most likely a typing error, and --delete would empty the folder.
    if (!sides.upload() && objects.isEmpty() && (delete || !exists)) {
      throw new Failure(ExitCode.NOT_FOUND, "there is nothing under " + prefix);
    }
    return objects;
  }
}
