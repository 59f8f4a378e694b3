package dev.hapax.ingest.front.rest.admin;

import dev.hapax.http.Exchange;
import dev.hapax.http.JsonObject;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.Tenant;

/** The operator's routes for tenants. */
public final class AccountRoutes implements Router.Routes {
  private final Accounts accounts;

  public AccountRoutes(Accounts accounts) {
    this.accounts = accounts;
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin("POST /v1/admin/tenants", this::createTenant);
    router.forAdmin("DELETE /v1/admin/tenants/{tenant}?bypassGovernance", this::removeTenant);
  }

  private void createTenant(Exchange exchange) {
    JsonObject json = exchange.json();
    Tenant settings = TenantSettings.read(json, "name", "zone").getTenant();
    Accounts.Access access =
        accounts.createTenant(name(json), json.text("zone").orElse(Accounts.DEFAULT), settings);
    exchange.note("created", access.name());
    exchange.note("settings", TenantSettings.write(settings).toString());
    exchange.setHeader("Cache-Control", "no-store");
    exchange.sendJson(201, access);
  }

  private void removeTenant(Exchange exchange) {
    String bypass = exchange.parameter("bypassGovernance").orElse("false");
    Refusal.require(
        bypass.equals("true") || bypass.equals("false"), "bypassGovernance must be true or false");
    accounts.remove(
        accounts.tenant(exchange.variable("tenant")),
        bypass.equals("true") ? CatalogCommand.Bypass.GOVERNANCE : CatalogCommand.Bypass.NO_LOCK);
    exchange.send(204);
  }

  static String name(JsonObject json) {
    return json.text("name").orElseThrow(() -> Refusal.invalid("the body needs a name"));
  }
}
