package dev.hapax.cli.objects;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.protocol.Limits;
import dev.hapax.sdk.BucketInfo;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectPage;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.VersionPage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "ls", description = "List buckets, or one level of a bucket.")
public final class ListCommand implements Action {
  @Parameters(arity = "0..1", paramLabel = "BUCKET[/PREFIX]")
  @Nullable String where;

  @Option(
      names = {"-r", "--recursive"},
      description = "List every level.")
  boolean recursive;

  @Option(names = "--versions", description = "List every version and delete marker, newest first.")
  boolean versions;

  @Override
  public void runIn(Invocation invocation) {
    if (where == null && (recursive || versions)) {
      throw Failure.usage((recursive ? "-r" : "--versions") + " needs a bucket");
    }
    try (HapaxClient client = invocation.client()) {
      if (where == null) {
        client.buckets().forEach(bucket -> print(invocation.output(), bucket));
        return;
      }
      Location prefix = Location.parse(where);
      String delimiter = recursive ? "" : "/";
      if (versions) {
        listVersions(client, invocation.output(), prefix, delimiter);
        return;
      }
      for (Optional<String> after = Optional.of(""); after.isPresent(); ) {
        ObjectPage page = client.list(prefix.bucket(), prefix.key(), delimiter, after.get());
        print(invocation.output(), page);
        after = page.next();
      }
    }
  }

  private static void listVersions(
      HapaxClient client, Output output, Location prefix, String delimiter) {
    for (var after = Optional.of(VersionPage.Position.START); after.isPresent(); ) {
      VersionPage page =
          client
              .versions()
              .list(prefix.bucket(), prefix.key(), delimiter, after.get(), Limits.MAX_LIST_ENTRIES);
      for (String folded : page.prefixes()) {
        output.result(
            Output.fields("prefix", folded), "%34s  %56s  %s".formatted("PREFIX", "", folded));
      }
      for (VersionInfo version : page.versions()) {
        output.result(
            VersionFields.of(version),
            "%s %13s  %s  %-6s  %s"
                .formatted(
                    Text.time(version.modified()),
                    version.deleteMarker() ? "DELETED" : version.size(),
                    version.versionId(),
                    version.latest() ? "latest" : "",
                    version.key()));
      }
      after = page.next();
    }
  }

  private static void print(Output output, BucketInfo bucket) {
    output.result(
        Output.fields(
            "bucket",
            bucket.name(),
            "mode",
            bucket.mode(),
            "created",
            bucket.created(),
            "keyId",
            bucket.keyId()),
        "%s  %-7s  %s".formatted(Text.time(bucket.created()), bucket.mode(), bucket.name()));
  }

  private static void print(Output output, ObjectPage page) {
    for (String prefix : page.prefixes()) {
      output.result(Output.fields("prefix", prefix), "%34s  %s".formatted("PREFIX", prefix));
    }
    for (ObjectInfo object : page.objects()) {
      output.result(
          Output.fields(
              "key",
              object.key(),
              "size",
              object.size(),
              "etag",
              object.etag(),
              "modified",
              object.modified()),
          "%s %13s  %s".formatted(Text.time(object.modified()), object.size(), object.key()));
    }
  }
}
