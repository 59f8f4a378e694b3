package dev.hapax.ingest.front.session;

import dev.hapax.api.NodeApi;
import dev.hapax.cluster.Cluster;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.chunkkeys.KeyRequest;

/** Relays clients' requests for chunk keys to keymgr's enclave. This host cannot read them. */
public record ChunkKeyRoutes(Cluster cluster, Authenticator authenticator, Admission admission)
    implements Router.Routes {
  @Override
  public void addTo(Router router) {
    router.raw(NodeApi.CHUNK_KEYS, this::relay);
  }

  private void relay(RestRequest<byte[]> http) {
    Caller caller = http.caller();
    Refusal.forbidUnless(
        caller.may(Scope.Action.WRITE), "only a key that may write gets chunk keys");
    KeyRequest request = http.message(Format.KEY_REQUEST, KeyRequest.parser());
    // An entry earns the next access key, so its token is checked in the catalog, not the cache.
    Tenant tenant =
        request.hasEntry() ? authenticator.checkUncached(caller) : admission.tenantOf(caller);
    ServeKeys serve =
        ServeKeys.newBuilder()
            .setRequest(request)
            .setTenantId(caller.tenantId())
            .setClient(caller.keyId())
            .setLimited(!caller.limitedSender().isEmpty())
            .setRevocations(tenant.getRevocations())
            .build();
    byte[] reply = Format.KEY_REPLY.encode(cluster.keymgr().serveKeys(serve));
    http.exchange().send(200, "application/octet-stream", reply);
  }
}
