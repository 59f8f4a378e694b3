package dev.hapax.cli.objects;

import dev.hapax.cli.files.FileMetadata;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Failure;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "cp",
    description = "Copy an object on the server, between buckets of one mode.",
    footer =
        "%nThe copy keeps type and metadata; --content-type or --meta replaces all of them,"
            + " except a file's own mode and time.")
public final class CopyCommand implements Action {
  @Parameters(index = "0", paramLabel = "BUCKET/KEY", description = "The source.")
  String source = "";

  @Parameters(
      index = "1",
      paramLabel = "BUCKET/KEY",
      description = "A key that is empty or ends in / gets the source's name.")
  String target = "";

  @Mixin WriteOptions write = new WriteOptions();

  @Option(
      names = "--if-source-match",
      paramLabel = "ETAG",
      description = "Only if the source has this ETag.")
  Optional<String> ifSourceMatch = Optional.empty();

  @Option(
      names = "--version-id",
      paramLabel = "V",
      description = "Copy that version of the source.")
  Optional<String> versionId = Optional.empty();

  @Override
  public void runIn(Invocation invocation) {
    Location from = Location.parse(source);
    if (from.key().isEmpty()) {
      throw Failure.usage("cp copies one object, as BUCKET/KEY; for a file, use hapax put");
    }
    Location given = Location.parse(target);
    Location to = given.isFolder() ? given.child(from.lastPart()) : given;
    PutOptions asked = write.toPutOptions();
    try (HapaxClient client = invocation.client()) {
      CopyOptions options =
          write.givesMetadata()
              ? keepingFileMetadata(client, from, asked)
              : new CopyOptions(asked, false, ifSourceMatch);
      ObjectInfo copy =
          versionId.isPresent()
              ? client
                  .versions()
                  .copy(from.bucket(), from.key(), versionId.get(), to.bucket(), to.key(), options)
              : client.copy(from.bucket(), from.key(), to.bucket(), to.key(), options);
      WriteReport.confirm(invocation.output(), to, copy);
    }
  }

  /** Keeps the file's mode, or a private file's copy would be downloaded as readable by all. */
  private CopyOptions keepingFileMetadata(HapaxClient client, Location from, PutOptions asked) {
    ObjectInfo original =
        versionId.isPresent()
            ? client.versions().head(from.bucket(), from.key(), versionId.get())
            : client.head(from.bucket(), from.key());
    return new CopyOptions(
        FileMetadata.of(original).addTo(asked),
        true,
        ifSourceMatch.or(() -> Optional.of(original.etag())));
  }
}
