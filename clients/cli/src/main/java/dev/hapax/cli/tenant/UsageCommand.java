package dev.hapax.cli.tenant;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.sdk.HapaxClient;
import picocli.CommandLine.Command;

@Command(name = "usage", description = "Show how much the tenant stores.")
public final class UsageCommand implements Action {
  @Override
  public void runIn(Invocation invocation) {
    try (HapaxClient client = invocation.client()) {
      invocation.output().table(client.usage());
    }
  }
}
