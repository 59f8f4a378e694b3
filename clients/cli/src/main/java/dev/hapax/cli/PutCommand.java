package dev.hapax.cli;

import dev.hapax.sdk.Content;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "put", description = "Store a file or standard input.")
final class PutCommand implements Action {
  @Parameters(index = "0", paramLabel = "FILE|-")
  String source = "";

  @Parameters(
      index = "1",
      paramLabel = "BUCKET/KEY",
      description = "A key that is empty or ends in / gets the file's name.")
  String target = "";

  @Option(names = "--content-type", paramLabel = "TYPE", description = "The media type to store.")
  String contentType = "";

  @Option(names = "--meta", paramLabel = "NAME=VALUE", description = "Metadata; may be repeated.")
  Map<String, String> metadata = new LinkedHashMap<>();

  @Option(names = "--if-match", paramLabel = "ETAG", description = "Only if the key has this ETag.")
  @Nullable String ifMatch;

  @Option(names = "--if-new", description = "Only if the key does not exist.")
  boolean ifNew;

  @Override
  public void runIn(Invocation invocation) throws IOException {
    Location object = location();
    PutOptions options = options();
    Content content =
        source.equals("-") ? Content.ofStream(System.in) : Content.ofFile(Path.of(source));
    var progress = new Progress(invocation.output(), content.size().orElse(0));
    try (HapaxClient client = invocation.client()) {
      ObjectInfo stored =
          client.put(object.bucket(), object.key(), progress.watch(content), options);
      invocation
          .output()
          .confirm(
              Output.fields(
                  "bucket",
                  object.bucket(),
                  "key",
                  object.key(),
                  "size",
                  stored.size(),
                  "etag",
                  stored.etag()),
              "stored "
                  + object
                  + " ("
                  + Text.size(stored.size())
                  + ", ETag "
                  + stored.etag()
                  + ")");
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

  private PutOptions options() {
    if (ifNew && ifMatch != null) {
      throw Failure.usage("--if-new and --if-match exclude each other");
    }
    var options = new PutOptions(contentType, Map.of(), Optional.ofNullable(ifMatch), ifNew);
    for (Map.Entry<String, String> entry : metadata.entrySet()) {
      options = options.withMetadata(entry.getKey(), entry.getValue());
    }
    return options;
  }
}
