package dev.hapax.ingest.operations.objects;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Scope;

/** Changes a version's tags or locks for both APIs, if the caller's key allows it. */
public record VersionEditor(CatalogClient catalog, Caller caller) {
  public void apply(CatalogCommand.AmendVersion.Builder change, boolean bypassGovernance) {
    if (change.hasLegalHold() && !change.getLegalHold()) {
      caller.require(Scope.Action.MANAGE, change.getName());
    }
    caller.require(Scope.Action.WRITE, change.getName());
    catalog.run(
        caller.route(),
        CatalogCommand.newBuilder()
            .setAmendVersion(change)
            .setBypass(Deleter.bypassOf(caller, bypassGovernance)));
  }
}
