package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.objects.WriteReport;
import dev.hapax.sdk.HapaxClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = "Make a copy of an old version the current one. Every version stays.")
public final class RestoreVersionCommand implements Action {
  @Parameters(paramLabel = "BUCKET/KEY")
  String target = "";

  @Option(
      names = "--version-id",
      required = true,
      paramLabel = "V",
      description = "From ls --versions.")
  String versionId = "";

  @Override
  public void runIn(Invocation invocation) {
    Location object = Location.parseObject(target);
    try (HapaxClient client = invocation.client()) {
      WriteReport.confirm(
          invocation.output(),
          object,
          client.versions().restore(object.bucket(), object.key(), versionId));
    }
  }
}
