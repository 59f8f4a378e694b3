package dev.hapax.cli.admin;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Output;
import dev.hapax.cli.tenant.EnvFile;
import dev.hapax.cli.tenant.KeyOutput;
import dev.hapax.cli.tenant.NewKeyOptions;
import dev.hapax.sdk.AdminClient;
import dev.hapax.sdk.ClientSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "access",
    description = "Make, list and revoke a tenant's access keys and tokens.",
    subcommands = {
      TenantAccessCommands.Create.class,
      TenantAccessCommands.ListAll.class,
      TenantAccessCommands.Revoke.class
    })
final class TenantAccessCommands {
  @Command(
      name = "create",
      description = "Make a key, and print it this once as a file for hapax profile save.")
  static final class Create implements Action {
    @Parameters(paramLabel = "TENANT")
    String tenant = "";

    @Mixin NewKeyOptions key = new NewKeyOptions();

    @Override
    public void runIn(Invocation invocation) {
      ClientSettings settings = invocation.settings();
      try (var admin = new AdminClient(settings)) {
        KeyOutput.issued(
            invocation.output(),
            key.createIn(admin.accessKeys(tenant)),
            EnvFile.forServerOf(settings));
      }
    }
  }

  @Command(name = "list", description = "List the tenant's keys and their limits.")
  static final class ListAll implements AdminAction {
    @Parameters(paramLabel = "TENANT")
    String tenant = "";

    @Override
    public void runWith(AdminClient admin, Output output) {
      admin.accessKeys(tenant).list().forEach(key -> KeyOutput.listed(output, key));
    }
  }

  @Command(name = "revoke", description = "End a key and its token for good.")
  static final class Revoke implements AdminAction {
    @Parameters(index = "0", paramLabel = "TENANT")
    String tenant = "";

    @Parameters(index = "1", paramLabel = "ACCESS_KEY_ID")
    String id = "";

    @Override
    public void runWith(AdminClient admin, Output output) {
      admin.accessKeys(tenant).revoke(id);
      KeyOutput.revoked(output, id);
    }
  }
}
