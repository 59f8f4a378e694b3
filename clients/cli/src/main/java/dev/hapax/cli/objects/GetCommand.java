package dev.hapax.cli.objects;

import dev.hapax.cli.files.Downloads;
import dev.hapax.cli.files.FileMetadata;
import dev.hapax.cli.files.KeyPaths;
import dev.hapax.cli.files.TargetFolder;
import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Progress;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Fetch an object into a file or standard output.")
public final class GetCommand implements Action {
  @Parameters(index = "0", paramLabel = "BUCKET/KEY")
  String source = "";

  @Parameters(
      index = "1",
      paramLabel = "FILE|-",
      description = "In a folder, the file is named after the key's last part.")
  String target = "";

  @Option(
      names = "--range",
      paramLabel = "RANGE",
      description = "FIRST-LAST, FIRST- or -COUNT, in bytes from 0.")
  @Nullable String rangeText;

  @Option(names = "--version-id", paramLabel = "V", description = "Fetch that version.")
  Optional<String> versionId = Optional.empty();

  @Override
  public void runIn(Invocation invocation) throws IOException {
    Location object = Location.parse(source);
    ByteRange range = rangeText == null ? ByteRange.ALL : ByteRange.parse(rangeText);
    Optional<Path> file = target.equals("-") ? Optional.empty() : Optional.of(fileFor(object));
    Output output = invocation.output();
    try (HapaxClient client = invocation.client();
        ObjectStream stream = open(client, object, range)) {
      ObjectInfo info = stream.info();
      if (range.start() > 0 && range.start() >= info.size()) {
        throw Failure.failed(
            "the range starts past the end of the object's " + info.size() + " bytes");
      }
      long length = range.lengthIn(info.size());
      InputStream watched = new Progress(output, length).watch(stream);
      if (file.isEmpty()) {
        output.data(watched);
        return;
      }
      FileMetadata metadata = FileMetadata.of(info);
      // Nothing is printed for a device, which may be standard output itself.
      if (Downloads.writeNamed(
          file.get(), watched, length == info.size() ? metadata : metadata.forRange())) {
        output.confirm(
            Output.fields(
                "bucket",
                object.bucket(),
                "key",
                object.key(),
                "file",
                file.get().toString(),
                "size",
                info.size(),
                "written",
                length,
                "etag",
                info.etag(),
                "versionId",
                info.versionId(),
                "contentType",
                info.contentType(),
                "metadata",
                info.metadata()),
            "wrote " + file.get() + " (" + Text.size(length) + ")");
      }
    }
  }

  private Path fileFor(Location object) throws IOException {
    if (target.isEmpty()) {
      throw Failure.usage("the target is empty");
    }
    Path path = Path.of(target);
    if (Files.isDirectory(path)) {
      try {
        return new TargetFolder(path).resolve(KeyPaths.lastPartOf(object.key()));
      } catch (Failure e) {
        throw e.about(object.toString());
      }
    }
    if (target.endsWith("/")) {
      throw new NoSuchFileException(target);
    }
    return path;
  }

  private ObjectStream open(HapaxClient client, Location object, ByteRange range) {
    if (range.start() >= 0) {
      return get(client, object, range.start(), range.length());
    }
    ObjectInfo measured =
        versionId.isPresent()
            ? client.versions().head(object.bucket(), object.key(), versionId.get())
            : client.head(object.bucket(), object.key());
    ObjectStream tail = get(client, object, range.startIn(measured.size()), range.length());
    if (!tail.info().etag().equals(measured.etag())) {
      tail.close();
      throw new Failure(ExitCode.PRECONDITION, "the object was replaced while it was being read");
    }
    return tail;
  }

  private ObjectStream get(HapaxClient client, Location object, long start, long length) {
    return versionId.isPresent()
        ? client.versions().get(object.bucket(), object.key(), versionId.get(), start, length)
        : client.get(object.bucket(), object.key(), start, length);
  }
}
