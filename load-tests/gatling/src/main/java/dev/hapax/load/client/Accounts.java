package dev.hapax.load.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The zone and the tenants that one run makes for itself. */
public final class Accounts implements AutoCloseable {
  private static final String ZONES = "/v1/admin/zones";
  private static final String TENANTS = "/v1/admin/tenants";

  private final ObjectMapper json = new ObjectMapper();
  private final String zone = "load-" + UUID.randomUUID().toString().substring(0, 13);
  private final List<String> names = new ArrayList<>();
  private final Transport transport;
  private final Retrier retrier;
  private final String adminToken;

  public Accounts(Target target, Retrier retrier, String adminToken) {
    this.transport = new Transport(target);
    this.retrier = retrier;
    this.adminToken = adminToken;
  }

  /** Returns its name, which also starts the name of each tenant. */
  public String createZone() {
    // A 409 answers the retry of an attempt that took effect.
    retrier.persist(
        ZONES, node -> post(node, ZONES, Map.of("name", zone)).expect(ZONES, 200, 201, 409));
    return zone;
  }

  /** Makes a tenant with these limits, and its bucket. */
  public Tenant createTenant(Map<String, ?> limits) {
    Tenant tenant = retrier.persist(TENANTS, node -> attemptTenant(node, limits));
    String path = tenant.bucketPath();
    retrier.persist(
        path,
        node ->
            transport
                .send(Transport.request(node, path, tenant.token()).PUT(BodyPublishers.noBody()))
                .expect(path, 200, 201));
    return tenant;
  }

  // A token is shown once, so an attempt whose answer was lost cannot be repeated under its name.
  private Tenant attemptTenant(URI node, Map<String, ?> limits) throws Setback {
    String name = zone + "-" + names.size();
    names.add(name);
    Map<String, Object> fields = new HashMap<>(limits);
    fields.putAll(Map.of("name", name, "zone", zone));
    Reply reply = post(node, TENANTS, fields).expect(TENANTS, 200, 201);
    try {
      return new Tenant(name, json.readTree(reply.text()).required("token").asText());
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new Failure(Failure.Kind.UNEXPECTED, TENANTS, "the answer holds no token");
    }
  }

  public void removeTenants() {
    for (String name : names) {
      String path = TENANTS + "/" + name;
      retrier.persist(
          path,
          node ->
              transport
                  .send(Transport.request(node, path, adminToken).DELETE())
                  .expect(path, 200, 204, 404));
    }
  }

  private Reply post(URI node, String path, Map<String, ?> fields) throws Setback {
    HttpRequest.Builder request =
        Transport.request(node, path, adminToken)
            .header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString(json.valueToTree(fields).toString()));
    return transport.send(request);
  }

  @Override
  public void close() {
    transport.close();
  }
}
