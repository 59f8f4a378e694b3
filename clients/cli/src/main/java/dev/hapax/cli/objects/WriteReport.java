package dev.hapax.cli.objects;

import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.ObjectInfo;

/** What the commands that write one object print. */
public final class WriteReport {
  private WriteReport() {}

  public static void confirm(Output output, Location object, ObjectInfo stored) {
    output.confirm(
        Output.fields(
            "bucket", object.bucket(),
            "key", object.key(),
            "size", stored.size(),
            "etag", stored.etag(),
            "versionId", stored.versionId()),
        "stored %s (%s, ETag %s%s)"
            .formatted(
                object,
                Text.size(stored.size()),
                stored.etag(),
                stored.versionId().map(it -> ", version " + it).orElse("")));
  }
}
