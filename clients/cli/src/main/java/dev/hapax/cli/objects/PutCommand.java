package dev.hapax.cli.objects;

import dev.hapax.cli.files.FileMetadata;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Progress;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.PutOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "put",
    description = "Store a file or standard input. Run it again to resume a large file.")
public final class PutCommand implements Action {
  @Parameters(index = "0", paramLabel = "FILE|-")
  String source = "";

  @Parameters(
      index = "1",
      paramLabel = "BUCKET/KEY",
      description = "A key that is empty or ends in / gets the file's name.")
  String target = "";

  @Mixin WriteOptions write = new WriteOptions();

  @Override
  public void runIn(Invocation invocation) throws IOException {
    Location object = location();
    Path file = Path.of(source.equals("-") ? "/dev/stdin" : source);
    PutOptions options = FileMetadata.addTo(write.toPutOptions(), file);
    Output output = invocation.output();
    long size = source.equals("-") ? 0 : Files.size(file);
    var progress = new Progress(output, size);
    try (HapaxClient client = invocation.client()) {
      if (size > 0) {
        WriteReport.confirm(
            output,
            object,
            client.putFile(object.bucket(), object.key(), file, options, progress.ofOneFile()));
      } else {
        Content stream = source.equals("-") ? Content.ofStream(System.in) : Content.ofFile(file);
        WriteReport.confirm(
            output,
            object,
            client.put(object.bucket(), object.key(), progress.watch(stream), options));
      }
    }
  }

  private Location location() {
    Location given = Location.parse(target);
    if (source.equals("-")) {
      if (given.isFolder()) {
        throw Failure.usage("standard input has no name, so give a whole key");
      }
      return given;
    }
    if (Files.isDirectory(Path.of(source))) {
      throw Failure.usage(source + " is a folder; use hapax sync");
    }
    return given.isFolder() ? given.child(String.valueOf(Path.of(source).getFileName())) : given;
  }
}
