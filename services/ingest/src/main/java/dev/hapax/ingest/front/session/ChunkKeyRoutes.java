package dev.hapax.ingest.front.session;

import dev.hapax.cluster.Cluster;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.chunkkeys.KeyRequest;

/**
 * Relays clients' requests for chunk keys to keymgr's enclave. Nothing in them is for this host.
 */
public final class ChunkKeyRoutes implements Router.Routes {
  private final Cluster cluster;
  private final Authenticator authenticator;
  private final Admission admission;

  public ChunkKeyRoutes(Cluster cluster, Authenticator authenticator, Admission admission) {
    this.cluster = cluster;
    this.authenticator = authenticator;
    this.admission = admission;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("POST /v1/chunk-keys", this::relay);
  }

  private void relay(Exchange exchange, Caller caller) {
    Refusal.forbidUnless(
        caller.may(Scope.Action.WRITE), "only a key that may write gets chunk keys");
    KeyRequest request = exchange.message(Format.KEY_REQUEST, KeyRequest.parser());
    // An entry earns the next access key, so a token that is only remembered will not do for it.
    Tenant tenant =
        request.hasEntry() ? authenticator.checkAfresh(caller) : admission.tenantOf(caller);
    ServeKeys serve =
        ServeKeys.newBuilder()
            .setRequest(request)
            .setTenantId(caller.tenantId())
            .setClient(caller.keyId())
            .setLimited(!caller.limitedSender().isEmpty())
            .setRevocations(tenant.getRevocations())
            .build();
    exchange.send(
        200,
        "application/octet-stream",
        Format.KEY_REPLY.encode(cluster.keymgr().serveKeys(serve)));
  }
}
