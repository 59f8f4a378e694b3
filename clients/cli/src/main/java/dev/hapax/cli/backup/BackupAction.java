package dev.hapax.cli.backup;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.objects.Location;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.Backups;
import dev.hapax.sdk.HapaxClient;
import java.io.IOException;
import picocli.CommandLine.Parameters;

/** A command on the backups of the bucket that it names first. */
abstract class BackupAction implements Action {
  @Parameters(index = "0", paramLabel = "BUCKET")
  String bucket = "";

  abstract void run(Backups backups, Output output) throws IOException;

  @Override
  public final void runIn(Invocation invocation) throws IOException {
    String name = Location.parseBucket(bucket);
    try (HapaxClient client = invocation.client()) {
      run(client.backups(name), invocation.output());
    }
  }
}
