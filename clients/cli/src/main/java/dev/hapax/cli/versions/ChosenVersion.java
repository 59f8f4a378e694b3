package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.objects.VersionFields;
import dev.hapax.cli.output.ExitCode;
import dev.hapax.cli.output.Failure;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.Versions;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name the version whose locks a command shows or changes. */
final class ChosenVersion {
  interface Change {
    void apply(Versions versions, Location object, String versionId);
  }

  @Parameters(index = "0", paramLabel = "BUCKET/KEY")
  String target = "";

  @Option(
      names = "--version-id",
      paramLabel = "V",
      description = "That version, and not the latest.")
  Optional<String> versionId = Optional.empty();

  void changeAndShow(Invocation invocation, Optional<Change> change) {
    Location object = Location.parseObject(target);
    try (HapaxClient client = invocation.client()) {
      Versions versions = client.versions();
      VersionInfo found =
          versionId.isPresent()
              ? versions.describe(object.bucket(), object.key(), versionId.get())
              : versions.latest(object.bucket(), object.key());
      if (found.deleteMarker()) {
        throw new Failure(
            ExitCode.NOT_FOUND,
            "that is a delete marker, which has no locks; name a version with --version-id");
      }
      if (change.isEmpty()) {
        invocation.output().result(VersionFields.of(found), describe(found));
        return;
      }
      change.get().apply(versions, object, found.versionId());
      VersionInfo changed = versions.describe(object.bucket(), object.key(), found.versionId());
      invocation.output().confirm(VersionFields.of(changed), describe(changed));
    }
  }

  private static String describe(VersionInfo version) {
    return "version %s has %s, and %s legal hold"
        .formatted(
            version.versionId(),
            version
                .retention()
                .map(it -> "a retention in " + it.mode() + " mode until " + Text.time(it.until()))
                .orElse("no retention"),
            version.legalHold() ? "a" : "no");
  }
}
