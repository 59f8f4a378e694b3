package dev.hapax.ingest.front.rest.admin;

import dev.hapax.cluster.Cluster;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.keymgr.OwnerRequest;

/**
 * Relays what the cluster's owner and share holders say to keymgr. Nothing in it is for this host.
 */
public final class OwnerRoutes implements Router.Routes {
  private final Cluster cluster;

  public OwnerRoutes(Cluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin("POST /v1/admin/keymgr", this::relay);
  }

  private void relay(Exchange exchange) {
    OwnerRequest request = exchange.message(Format.OWNER_REQUEST, OwnerRequest.parser());
    exchange.send(
        200,
        "application/octet-stream",
        Format.OWNER_REPLY.encode(cluster.keymgr().askAsOwner(request)));
  }
}
