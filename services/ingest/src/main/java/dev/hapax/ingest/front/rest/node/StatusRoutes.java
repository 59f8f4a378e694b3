package dev.hapax.ingest.front.rest.node;

import dev.hapax.cluster.Cluster;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.Resources;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.failure.Reason;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What anyone may ask: health, what the enclave is, and the API's description. */
public final class StatusRoutes implements Router.Routes {
  public static final String SIMULATED_WARNING =
      "The enclave is simulated: whoever is root on this machine can read keys and data.";

  record Attestation(
      boolean simulated,
      String measurement,
      @Nullable String clusterId,
      @Nullable String warning) {}

  private final Cluster cluster;
  private final BooleanSupplier ready;

  public StatusRoutes(Cluster cluster, BooleanSupplier ready) {
    this.cluster = cluster;
    this.ready = ready;
  }

  @Override
  public void addTo(Router router) {
    byte[] openApi = Resources.read("/openapi.json");
    router.forAnyone("GET /livez", exchange -> exchange.sendJson(200, Map.of("status", "alive")));
    router.forAnyone("GET /readyz", this::readiness);
    router.forAnyone("GET /v1/attestation", this::attestation);
    router.forAnyone(
        "GET /v1/openapi.json", exchange -> exchange.send(200, "application/json", openApi));
  }

  private void readiness(Exchange exchange) {
    if (!ready.getAsBoolean()) {
      throw new Refusal(Reason.NOT_READY, "the server is not ready yet");
    }
    exchange.sendJson(200, Map.of("status", "ready"));
  }

  private void attestation(Exchange exchange) {
    Description enclave = cluster.enclave().description();
    exchange.sendJson(
        200,
        new Attestation(
            enclave.getSimulated(),
            Bytes.hex(enclave.getMeasurement()),
            cluster.keymgr().clusterId().map(Bytes::hex).orElse(null),
            enclave.getSimulated() ? SIMULATED_WARNING : null));
  }
}
