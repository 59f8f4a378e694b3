package dev.hapax.cli;

import dev.hapax.sdk.HapaxClient;
import picocli.CommandLine.Command;

@Command(name = "usage", description = "Show how much the tenant stores.")
final class UsageCommand implements Action {
  @Override
  public void runIn(Invocation invocation) {
    try (HapaxClient client = invocation.client()) {
      invocation.output().table(client.usage());
    }
  }
}
