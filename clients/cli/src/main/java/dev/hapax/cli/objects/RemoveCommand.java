package dev.hapax.cli.objects;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.Workers;
import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.Deletion;
import dev.hapax.sdk.HapaxClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rm", description = "Remove objects, or an empty bucket.")
public final class RemoveCommand implements Action {
  private static final int JOBS = 8;

  @Parameters(arity = "1..*", paramLabel = "BUCKET[/KEY]")
  List<String> targets = new ArrayList<>();

  @Option(
      names = {"-r", "--recursive"},
      description = "Remove every object under KEY/, or in the bucket, which stays.")
  boolean recursive;

  @Option(
      names = "--version-id",
      paramLabel = "V",
      description = "Destroy that version or delete marker of one object.")
  Optional<String> versionId = Optional.empty();

  @Option(
      names = "--bypass-governance",
      description = "Also if that version is retained in governance mode.")
  boolean bypassGovernance;

  @Override
  public void runIn(Invocation invocation) {
    if (versionId.isPresent()) {
      removeVersion(invocation, versionId.get());
      return;
    }
    if (bypassGovernance) {
      throw Failure.usage("--bypass-governance needs --version-id");
    }
    List<Location> locations = targets.stream().map(Location::parse).toList();
    Output output = invocation.output();
    try (HapaxClient client = invocation.client()) {
      // One worker keeps the order, so that a bucket can follow its objects.
      new Workers(output, 1)
          .forEach(
              locations.stream(),
              location -> {
                if (recursive) {
                  removeUnder(client, output, location.asFolder());
                } else if (location.key().isEmpty()) {
                  client.deleteBucket(location.bucket());
                  output.confirm(
                      Output.fields("bucket", location.bucket()),
                      "removed the bucket " + location.bucket());
                } else {
                  remove(client, output, location);
                }
              });
    }
  }

  private void removeVersion(Invocation invocation, String id) {
    if (recursive || targets.size() > 1) {
      throw Failure.usage("--version-id takes one BUCKET/KEY, and no -r");
    }
    Location object = Location.parseObject(targets.getFirst());
    try (HapaxClient client = invocation.client()) {
      boolean marker =
          client
              .versions()
              .delete(object.bucket(), object.key(), id, bypassGovernance)
              .deleteMarker();
      invocation
          .output()
          .confirm(
              fieldsOf(object, new Deletion(versionId, marker)),
              "removed the %s %s of %s"
                  .formatted(marker ? "delete marker" : "version", id, object));
    }
  }

  private static void removeUnder(HapaxClient client, Output output, Location folder) {
    var found = new AtomicLong();
    new Workers(output, JOBS)
        .forEach(
            client
                .listAll(folder.bucket(), folder.key())
                .map(object -> folder.child(folder.relativize(object.key()))),
            object -> {
              found.incrementAndGet();
              remove(client, output, object);
            });
    if (found.get() == 0 && !folder.key().isEmpty()) {
      throw new Failure(ExitCode.NOT_FOUND, "there is nothing under " + folder);
    }
  }

  private static void remove(HapaxClient client, Output output, Location object) {
    Deletion deletion = client.versions().deleteCurrent(object.bucket(), object.key());
    output.confirm(
        fieldsOf(object, deletion),
        "removed "
            + object
            + deletion.versionId().map(it -> " (delete marker " + it + ")").orElse(""));
  }

  private static Map<String, Object> fieldsOf(Location object, Deletion deletion) {
    return Output.fields(
        "bucket", object.bucket(),
        "key", object.key(),
        "versionId", deletion.versionId(),
        "deleteMarker", deletion.deleteMarker());
  }
}
