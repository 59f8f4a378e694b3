package dev.hapax.sdk;

import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import java.util.Map;

/** The operator's routes, with {@code HAPAX_ADMIN_TOKEN}. Maps hold a route's JSON fields. */
public final class AdminClient implements AutoCloseable {
  private final Rest rest;
  private final Retries retries;

  public AdminClient(ClientSettings settings) {
    rest = Retries.once(() -> settings.rest("HAPAX_ADMIN_TOKEN"));
    retries = Retries.once(settings::retries);
  }

  /** Not tried again: the answer holds secrets that are shown only once. */
  public Map<String, Object> createTenant(Map<String, ?> fields) {
    return Retries.once(() -> rest.json("POST", "/v1/admin/tenants", fields).fields());
  }

  public Map<String, Object> createZone(Map<String, ?> fields) {
    return Retries.once(() -> rest.json("POST", "/v1/admin/zones", fields).fields());
  }

  public Map<String, Object> rotateEpoch(String zone, boolean wait) {
    String path = "/v1/admin/zones/" + Rest.escape(zone) + "/rotate-epoch?wait=" + wait;
    return retries.get(() -> rest.json("POST", path, null).fields());
  }

  public Map<String, Object> stats() {
    return retries.get(() -> rest.json("GET", "/v1/admin/stats", null).fields());
  }

  @Override
  public void close() {
    rest.close();
  }
}
