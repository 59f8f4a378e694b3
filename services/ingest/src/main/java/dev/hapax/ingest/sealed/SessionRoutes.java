package dev.hapax.ingest.sealed;

import dev.hapax.http.Exchange;
import dev.hapax.ingest.auth.Authenticator;
import dev.hapax.ingest.auth.Caller;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.compose.Copier;
import dev.hapax.ingest.compose.Multiparts;
import dev.hapax.ingest.download.Downloader;
import dev.hapax.ingest.http.Requests;
import dev.hapax.ingest.http.Router;
import dev.hapax.ingest.tenancy.Admission;
import dev.hapax.ingest.transfer.TransferLimits;
import dev.hapax.ingest.upload.Uploader;
import dev.hapax.ingest.volume.VolumeRequests;
import dev.hapax.protocol.Limits;

/** An attested session is one WebSocket, so it stays on its node behind any load balancer. */
public final class SessionRoutes implements Router.Routes {
  /** A block, or a list of 10,000 parts with a frame of metadata. */
  private static final int MAX_MESSAGE_BYTES = Limits.SEALED_BLOCK_BYTES + 64 * 1024;

  record Tools(
      Cluster cluster,
      Uploader uploader,
      Downloader downloader,
      Copier copier,
      Multiparts multiparts,
      Authenticator authenticator,
      Admission admission,
      Requests requests,
      VolumeRequests.Tools volumes) {}

  private final Tools tools;
  private final TransferLimits limits;

  public SessionRoutes(
      Cluster cluster,
      Uploader uploader,
      Downloader downloader,
      Copier copier,
      Multiparts multiparts,
      Authenticator authenticator,
      Admission admission,
      Requests requests,
      TransferLimits limits,
      VolumeRequests.Tools volumes) {
    tools =
        new Tools(
            cluster,
            uploader,
            downloader,
            copier,
            multiparts,
            authenticator,
            admission,
            requests,
            volumes);
    this.limits = limits;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("GET /v1/session", this::open);
  }

  private void open(Exchange exchange, Caller caller) {
    try (TransferLimits.Turn _ = limits.startSession()) {
      exchange.upgrade(MAX_MESSAGE_BYTES, socket -> new SealedSession(tools, socket, caller).run());
    }
  }
}
