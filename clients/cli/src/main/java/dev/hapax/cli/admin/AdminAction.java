package dev.hapax.cli.admin;

import dev.hapax.cli.invocation.Action;
import dev.hapax.cli.invocation.Invocation;
import dev.hapax.cli.output.Output;
import dev.hapax.sdk.AdminClient;

/** A command that needs only the operator's routes. */
interface AdminAction extends Action {
  void runWith(AdminClient admin, Output output);

  @Override
  default void runIn(Invocation invocation) {
    try (var admin = new AdminClient(invocation.settings())) {
      runWith(admin, invocation.output());
    }
  }
}
