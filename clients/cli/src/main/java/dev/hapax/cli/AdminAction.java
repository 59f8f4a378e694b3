package dev.hapax.cli;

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
