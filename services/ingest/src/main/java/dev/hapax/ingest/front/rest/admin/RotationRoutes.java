package dev.hapax.ingest.front.rest.admin;

import dev.hapax.cluster.upkeep.JobRequest;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.cluster.upkeep.UpkeepSettings;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;

/** The operator's routes for rotating and retiring keys. None of them shows a key. */
public final class RotationRoutes implements Router.Routes {
  record Rotated(String name, int generation) {}

  private final Accounts accounts;
  private final Upkeep upkeep;
  private final JobAnswers answers;
  private final UpkeepSettings settings;

  public RotationRoutes(
      Accounts accounts, Upkeep upkeep, JobAnswers answers, UpkeepSettings settings) {
    this.accounts = accounts;
    this.upkeep = upkeep;
    this.answers = answers;
    this.settings = settings;
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin("POST /v1/admin/rotate-root?wait", this::rotateRoot);
    router.forAdmin("POST /v1/admin/tenants/{tenant}/rotate-key", this::rotateTenant);
    router.forAdmin("POST /v1/admin/zones/{zone}/rotate-key", this::rotateZone);
    router.forAdmin("POST /v1/admin/zones/{zone}/reencrypt?wait", this::reencrypt);
  }

  private void rotateRoot(Exchange exchange) {
    exchange.json().withOnly();
    answers.run(exchange, new JobRequest.RotateRootKey());
  }

  private void rotateTenant(Exchange exchange) {
    exchange.json().withOnly();
    Tenant tenant = accounts.tenant(exchange.variable("tenant"));
    exchange.sendJson(200, new Rotated(tenant.getName(), upkeep.rotateKey(tenant)));
  }

  private void rotateZone(Exchange exchange) {
    exchange.json().withOnly();
    Zone zone = accounts.zone(exchange.variable("zone"));
    exchange.sendJson(200, new Rotated(zone.getName(), upkeep.rotateKey(zone)));
  }

  private void reencrypt(Exchange exchange) {
    answers.run(
        exchange,
        new JobRequest.Reencrypt(
            accounts.zone(exchange.variable("zone")),
            UpkeepRoutes.policy(exchange, settings.policy())));
  }
}
