package dev.hapax.cli.objects;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.BucketInfo;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectPage;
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

  @Override
  public void runIn(Invocation invocation) {
    if (where == null && recursive) {
      throw Failure.usage("-r needs a bucket");
    }
    try (HapaxClient client = invocation.client()) {
      if (where == null) {
        client.buckets().forEach(bucket -> print(invocation.output(), bucket));
        return;
      }
      Location prefix = Location.parse(where);
      for (Optional<String> after = Optional.of(""); after.isPresent(); ) {
        ObjectPage page =
            client.list(prefix.bucket(), prefix.key(), recursive ? "" : "/", after.get());
        print(invocation.output(), page);
        after = page.next();
      }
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
