package dev.hapax.ingest.operations.objects;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogReply;
import dev.hapax.protocol.catalog.Scope;
import java.util.concurrent.Future;

/** Deletes objects and versions for both APIs. The catalog enforces the locks. */
public record Deleter(CatalogClient catalog) {

  public Future<CatalogReply> start(
      Caller caller, CatalogCommand.DeleteObject.Builder delete, boolean bypassGovernance) {
    caller.require(Scope.Action.DELETE, delete.getName());
    return catalog.send(
        caller.route(),
        CatalogCommand.newBuilder()
            .setDeleteObject(delete.setMarkerVersion(Bytes.randomId()))
            .setBypass(bypassOf(caller, bypassGovernance)));
  }

  /** Some tools always ask for a bypass. Without the right they still delete unlocked versions. */
  public static CatalogCommand.Bypass bypassOf(Caller caller, boolean asked) {
    return asked && caller.may(Scope.Action.MANAGE)
        ? CatalogCommand.Bypass.GOVERNANCE
        : CatalogCommand.Bypass.NO_LOCK;
  }
}
