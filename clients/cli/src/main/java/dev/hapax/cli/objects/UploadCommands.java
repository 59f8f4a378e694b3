package dev.hapax.cli.objects;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.Workers;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.UploadInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "uploads",
    description = "List and abort unfinished uploads, whose parts count against the quota.",
    subcommands = {UploadCommands.ListAll.class, UploadCommands.Abort.class})
public final class UploadCommands {
  @Command(name = "list", description = "List a bucket's unfinished uploads.")
  static final class ListAll implements Action {
    @Parameters(paramLabel = "BUCKET[/PREFIX]")
    String where = "";

    @Override
    public void runIn(Invocation invocation) {
      Location prefix = Location.parse(where);
      try (HapaxClient client = invocation.client()) {
        client
            .uploads()
            .list(prefix.bucket(), prefix.key())
            .forEach(upload -> print(invocation.output(), upload));
      }
    }

    private static void print(Output output, UploadInfo upload) {
      output.result(
          Output.fields(
              "id", upload.id(),
              "key", upload.key(),
              "size", upload.size(),
              "created", upload.created(),
              "modified", upload.modified()),
          "%s  %s %13s  %s"
              .formatted(upload.id(), Text.time(upload.modified()), upload.size(), upload.key()));
    }
  }

  @Command(name = "abort", description = "Drop unfinished uploads and their parts.")
  static final class Abort implements Action {
    @Parameters(index = "0", paramLabel = "BUCKET[/PREFIX]")
    String where = "";

    @Parameters(index = "1..*", paramLabel = "ID")
    List<String> ids = new ArrayList<>();

    @Option(names = "--all", description = "Every upload that list shows, even a running one.")
    boolean all;

    @Override
    public void runIn(Invocation invocation) {
      Location prefix = Location.parse(where);
      if (all != ids.isEmpty() || (!all && !prefix.key().isEmpty())) {
        throw Failure.usage("give BUCKET and the uploads' ids, or BUCKET[/PREFIX] and --all");
      }
      Output output = invocation.output();
      try (HapaxClient client = invocation.client()) {
        Stream<String> chosen =
            all
                ? client.uploads().list(prefix.bucket(), prefix.key()).map(UploadInfo::id)
                : ids.stream();
        new Workers(output, 1)
            .forEach(
                chosen,
                id -> {
                  client.uploads().abort(prefix.bucket(), id);
                  output.confirm(
                      Output.fields("bucket", prefix.bucket(), "id", id),
                      "aborted the upload " + id);
                });
      }
    }
  }
}
