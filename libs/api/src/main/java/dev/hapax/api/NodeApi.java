package dev.hapax.api;

import static dev.hapax.api.Endpoint.Access.ANYONE;
import static dev.hapax.api.Endpoint.admin;
import static dev.hapax.api.Endpoint.route;
import static dev.hapax.api.Endpoint.tenant;

import dev.hapax.api.json.Field;
import org.jspecify.annotations.Nullable;

/** The routes that describe a node, and those that relay messages to an enclave. */
public interface NodeApi {
  Endpoint<Void, Health> LIVE =
      route(ANYONE, "GET /livez", "Is the process alive?").gives(Health.class);
  Endpoint<Void, Health> READY =
      route(ANYONE, "GET /readyz", "Can it serve? 503 if not").gives(Health.class);
  Endpoint<Void, Attestation> ATTESTATION =
      route(ANYONE, "GET /v1/attestation", "What the enclave is").gives(Attestation.class);
  Endpoint<Void, Object> OPEN_API =
      route(ANYONE, "GET /v1/openapi.json", "This description").gives(Object.class);
  Endpoint<Void, String> METRICS =
      admin("GET /actuator/prometheus", "Metrics for Prometheus").gives(String.class);
  Endpoint<Void, Void> SESSION =
      tenant("GET /v1/session", "An attested session: a WebSocket that carries sealed.proto")
          .gives(Void.class, 101);
  Endpoint<byte[], byte[]> CHUNK_KEYS =
      tenant("POST /v1/chunk-keys", "Get chunk keys: KeyRequest and KeyReply of chunkkeys.proto")
          .takes(byte[].class)
          .gives(byte[].class);
  Endpoint<byte[], byte[]> KEYMGR =
      admin("POST /v1/admin/keymgr", "Act as owner: OwnerRequest and OwnerReply of keymgr.proto")
          .takes(byte[].class)
          .gives(byte[].class);

  record Health(String status) {}

  record Attestation(
      boolean simulated,
      String measurement,
      @Nullable String clusterId,
      @Nullable String warning) {}

  /** The body of every error, as in RFC 9457. */
  record Problem(
      String type,
      String title,
      int status,
      String detail,
      @Field("Tells causes with one status apart, such as no-such-bucket.") String code) {}
}
