package dev.hapax.cli.versions;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.invocation.Workers;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.objects.VersionFields;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.VersionInfo;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "undelete",
    description = "Bring deleted objects back, by removing their delete markers.")
public final class UndeleteCommand implements Action {
  @Parameters(arity = "1..*", paramLabel = "BUCKET/KEY")
  List<String> targets = new ArrayList<>();

  @Override
  public void runIn(Invocation invocation) {
    List<Location> objects = targets.stream().map(Location::parseObject).toList();
    Output output = invocation.output();
    try (HapaxClient client = invocation.client()) {
      new Workers(output, 1)
          .forEach(
              objects.stream(),
              object -> {
                VersionInfo back = client.versions().undelete(object.bucket(), object.key());
                output.confirm(
                    VersionFields.of(back),
                    "brought back %s as it was written at %s (%s, version %s)"
                        .formatted(
                            object,
                            Text.time(back.modified()),
                            Text.size(back.size()),
                            back.versionId()));
              });
    }
  }
}
