package dev.hapax.cli.tenant;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.sdk.HapaxClient;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "access",
    description = "Make, list, renew and revoke the tenant's access keys and tokens.",
    subcommands = {
      AccessCommands.Create.class,
      AccessCommands.ListAll.class,
      AccessCommands.Renew.class,
      AccessCommands.Revoke.class
    })
public final class AccessCommands {
  @Command(
      name = "create",
      description = "Make a key, and print its secrets this once as NAME=value lines.")
  static final class Create implements Action {
    @Mixin NewKeyOptions key = new NewKeyOptions();

    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        KeyOutput.issued(
            invocation.output(), key.createIn(client.accessKeys()), EnvFile.SECRETS_ONLY);
      }
    }
  }

  @Command(name = "list", description = "List the keys and their limits.")
  static final class ListAll implements Action {
    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        client.accessKeys().list().forEach(key -> KeyOutput.listed(invocation.output(), key));
      }
    }
  }

  @Command(
      name = "renew",
      description = "With an OIDC token: make a key that you made with one last a day from now.")
  static final class Renew implements Action {
    @Parameters(paramLabel = "ACCESS_KEY_ID")
    String id = "";

    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        KeyOutput.renewed(invocation.output(), client.accessKeys().renew(id));
      }
    }
  }

  @Command(name = "revoke", description = "End a key and its token for good.")
  static final class Revoke implements Action {
    @Parameters(paramLabel = "ACCESS_KEY_ID")
    String id = "";

    @Override
    public void runIn(Invocation invocation) {
      try (HapaxClient client = invocation.client()) {
        client.accessKeys().revoke(id);
        KeyOutput.revoked(invocation.output(), id);
      }
    }
  }
}
