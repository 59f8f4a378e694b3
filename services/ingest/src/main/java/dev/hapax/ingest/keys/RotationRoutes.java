package dev.hapax.ingest.keys;

import dev.hapax.http.Exchange;
import dev.hapax.ingest.accounts.Accounts;
import dev.hapax.ingest.http.Router;
import dev.hapax.ingest.jobs.JobAnswers;
import dev.hapax.ingest.upkeep.UpkeepRoutes;
import dev.hapax.ingest.upkeep.UpkeepSettings;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Zone;

/** The operator's routes for rotating and retiring keys. None of them shows a key. */
public final class RotationRoutes implements Router.Routes {
  record Rotated(String name, int generation) {}

  private final Accounts accounts;
  private final KeyRotation rotation;
  private final JobAnswers answers;
  private final UpkeepSettings settings;

  public RotationRoutes(
      Accounts accounts, KeyRotation rotation, JobAnswers answers, UpkeepSettings settings) {
    this.accounts = accounts;
    this.rotation = rotation;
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
    answers.run(exchange, rotation.rotateRoot());
  }

  private void rotateTenant(Exchange exchange) {
    exchange.json().withOnly();
    Tenant tenant = accounts.tenant(exchange.variable("tenant"));
    exchange.sendJson(200, new Rotated(tenant.getName(), rotation.rotate(tenant)));
  }

  private void rotateZone(Exchange exchange) {
    exchange.json().withOnly();
    Zone zone = accounts.zone(exchange.variable("zone"));
    exchange.sendJson(200, new Rotated(zone.getName(), rotation.rotate(zone)));
  }

  private void reencrypt(Exchange exchange) {
    answers.run(
        exchange,
        rotation.reencrypt(
            accounts.zone(exchange.variable("zone")),
            UpkeepRoutes.policy(exchange, settings.policy())));
  }
}
