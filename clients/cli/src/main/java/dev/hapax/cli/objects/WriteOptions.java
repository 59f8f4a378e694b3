package dev.hapax.cli.objects;

import dev.hapax.cli.output.Failure;
import dev.hapax.sdk.PutOptions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that write one object. */
final class WriteOptions {
  @Option(names = "--content-type", paramLabel = "TYPE", description = "The media type to store.")
  @Nullable String contentType;

  @Option(names = "--meta", paramLabel = "NAME=VALUE", description = "Metadata; may be repeated.")
  Map<String, String> metadata = new LinkedHashMap<>();

  @Option(names = "--if-match", paramLabel = "ETAG", description = "Only if the key has this ETag.")
  @Nullable String ifMatch;

  @Option(names = "--if-new", description = "Only if the key does not exist.")
  boolean ifNew;

  boolean givesMetadata() {
    return contentType != null || !metadata.isEmpty();
  }

  PutOptions toPutOptions() {
    if (ifNew && ifMatch != null) {
      throw Failure.usage("--if-new and --if-match exclude each other");
    }
    var options =
        new PutOptions(
            contentType == null ? "" : contentType, Map.of(), Optional.ofNullable(ifMatch), ifNew);
    for (Map.Entry<String, String> entry : metadata.entrySet()) {
      options = options.withMetadata(entry.getKey(), entry.getValue());
    }
    return options;
  }
}
