package dev.hapax.simulation;

import dev.hapax.protocol.failure.Reason;
import java.util.function.Consumer;

/** Runs a tenant's request on some ingest node. */
record Requests(Run run, Deployment deployment) {
  /** Returns whether it succeeded. */
  boolean attempt(String verb, KeyHistory key, Consumer<IngestNode> work) {
    boolean removed = key.account.status == TenantModel.Status.REMOVED;
    boolean done =
        ExpectedRefusals.attempt(
            run,
            verb + " " + key,
            () -> deployment.onAnyNode(work),
            refusal -> !key.account.isActive() && refusal.reason() != Reason.INTERNAL);
    Run.check(!(done && removed), "%s was served after its removal", key.account.name());
    return done;
  }
}
