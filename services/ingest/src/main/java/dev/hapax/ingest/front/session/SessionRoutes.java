package dev.hapax.ingest.front.session;

import dev.hapax.api.NodeApi;
import dev.hapax.cluster.Cluster;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.common.Requests;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.compose.Copier;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.download.Downloader;
import dev.hapax.ingest.operations.limits.TransferLimits;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.ingest.operations.volume.VolumeRequests;
import dev.hapax.protocol.Limits;

/** An attested session is one WebSocket, so it stays on its node behind any load balancer. */
public record SessionRoutes(
    Cluster cluster,
    Uploader uploader,
    Downloader downloader,
    Copier copier,
    Multiparts multiparts,
    Authenticator authenticator,
    Admission admission,
    Requests requests,
    TransferLimits limits,
    VolumeRequests.VolumeContext volumes)
    implements Router.Routes {
  @Override
  public void addTo(Router router) {
    router.raw(NodeApi.SESSION, it -> open(it.exchange(), it.caller()));
  }

  private void open(Exchange exchange, Caller caller) {
    try (TransferLimits.Permit _ = limits.startSession()) {
      exchange.upgrade(
          Limits.MAX_SESSION_MESSAGE_BYTES, socket -> new Session(this, socket, caller).run());
    }
  }
}
