package dev.hapax.ingest.front.rest.admin;

import dev.hapax.api.NodeApi;
import dev.hapax.cluster.Cluster;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.keymgr.OwnerRequest;

/** Relays the messages of the cluster's owner and share holders to keymgr, unread. */
public record OwnerRoutes(Cluster cluster) implements Router.Routes {
  @Override
  public void addTo(Router router) {
    router.raw(NodeApi.KEYMGR, this::relay);
  }

  private void relay(RestRequest<byte[]> request) {
    OwnerRequest asked = request.message(Format.OWNER_REQUEST, OwnerRequest.parser());
    byte[] reply = Format.OWNER_REPLY.encode(cluster.keymgr().askAsOwner(asked));
    request.exchange().send(200, "application/octet-stream", reply);
  }
}
