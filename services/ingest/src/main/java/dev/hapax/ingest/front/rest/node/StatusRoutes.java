package dev.hapax.ingest.front.rest.node;

import dev.hapax.api.NodeApi;
import dev.hapax.cluster.Cluster;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.failure.Reason;
import java.util.function.BooleanSupplier;

/** Tells anyone the node's health, its enclave's identity, and the API's description. */
public record StatusRoutes(Cluster cluster, BooleanSupplier ready) implements Router.Routes {
  public static final String SIMULATED_WARNING =
      "The enclave is simulated: whoever is root on this machine can read keys and data.";

  @Override
  public void addTo(Router router) {
    byte[] openApi = Resources.read("/openapi.json");
    router.json(NodeApi.LIVE, _ -> new NodeApi.Health("alive"));
    router.json(NodeApi.READY, _ -> readiness());
    router.json(NodeApi.ATTESTATION, _ -> attestation());
    router.raw(NodeApi.OPEN_API, it -> it.exchange().send(200, "application/json", openApi));
  }

  private NodeApi.Health readiness() {
    if (!ready.getAsBoolean()) {
      throw new Refusal(Reason.NOT_READY, "the server is not ready yet");
    }
    return new NodeApi.Health("ready");
  }

  private NodeApi.Attestation attestation() {
    Description enclave = cluster.enclave().description();
    return new NodeApi.Attestation(
        enclave.getSimulated(),
        Bytes.hex(enclave.getMeasurement()),
        cluster.keymgr().clusterId().map(Bytes::hex).orElse(null),
        enclave.getSimulated() ? SIMULATED_WARNING : null);
  }
}
