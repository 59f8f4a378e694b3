package dev.hapax.cli.objects;

import dev.hapax.cli.output.Output;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.VersionInfo;
import java.util.Map;

/** The fields of a version in every command's {@code --json} output. */
public final class VersionFields {
  private VersionFields() {}

  public static Map<String, Object> of(VersionInfo version) {
    return Output.fields(
        "key", version.key(),
        "versionId", version.versionId(),
        "latest", version.latest(),
        "deleteMarker", version.deleteMarker(),
        "size", version.size(),
        "etag", version.etag(),
        "modified", version.modified(),
        "retention", version.retention().map(Retention::mode),
        "retainUntil", version.retention().map(Retention::until),
        "legalHold", version.legalHold());
  }
}
