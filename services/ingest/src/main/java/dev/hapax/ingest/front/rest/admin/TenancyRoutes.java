package dev.hapax.ingest.front.rest.admin;

import com.google.protobuf.ByteString;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Route;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.rest.RouteParameters;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.Account;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.Meter;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.catalog.Usage;
import dev.hapax.protocol.failure.Reason;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tenants' limits and usage: all of them for the operator, and its own for each. */
public final class TenancyRoutes implements Router.Routes {
  private final CatalogClient catalog;
  private final Accounts accounts;
  private final Admission admission;

  public TenancyRoutes(CatalogClient catalog, Accounts accounts, Admission admission) {
    this.catalog = catalog;
    this.accounts = accounts;
    this.admission = admission;
  }

  @Override
  public void addTo(Router router) {
    router.forTenant("GET /v1/usage", this::ownUsage);
    router.forAdmin("GET /v1/admin/tenants?after&limit", this::list);
    router.forAdmin("GET /v1/admin/tenants/{tenant}", this::show);
    router.forAdmin("PATCH /v1/admin/tenants/{tenant}", this::change);
  }

  private void ownUsage(Exchange exchange, Caller caller) {
    caller.requireEveryBucket();
    Tenant tenant =
        catalog
            .query(caller.route(), CatalogQuery.newBuilder().setUsage(caller.tenantId()))
            .getTenant();
    exchange.sendJson(200, usageOf(account(tenant)));
  }

  private void list(Exchange exchange) {
    int limit = RouteParameters.limit(exchange);
    String after = exchange.parameter("after").orElse("");
    admission.report();
    List<Account> found =
        catalog.partitions().stream()
            .flatMap(route ->
                accounts(route, Bytes.successor(ByteString.copyFromUtf8(after)), limit + 1)
                    .stream())
            .sorted(Comparator.comparing(it -> it.getTenant().getName()))
            .toList();
    Map<String, @Nullable Object> page = new LinkedHashMap<>();
    page.put("tenants", found.stream().limit(limit).map(TenancyRoutes::describe).toList());
    page.put("next", found.size() > limit ? found.get(limit - 1).getTenant().getName() : null);
    exchange.sendJson(200, page);
  }

  private void show(Exchange exchange) {
    Tenant tenant = accounts.tenant(exchange.variable("tenant"));
    admission.report();
    exchange.sendJson(200, describe(account(tenant)));
  }

  private void change(Exchange exchange) {
    CatalogCommand.ChangeTenant.Builder change = TenantSettings.read(exchange.json());
    Tenant tenant = accounts.tenant(exchange.variable("tenant"));
    change.getTenantBuilder().setId(tenant.getId());
    catalog.run(Route.of(tenant.getName()), CatalogCommand.newBuilder().setChangeTenant(change));
    Account changed = account(tenant);
    admission.follow(changed.getTenant());
    exchange.note("settings", TenantSettings.write(changed.getTenant()).toString());
    exchange.sendJson(200, describe(changed));
  }

  private Account account(Tenant tenant) {
    return accounts(Route.of(tenant.getName()), tenant.getNameBytes(), 1).stream()
        .filter(it -> it.getTenant().getId().equals(tenant.getId()))
        .findFirst()
        .orElseThrow(() -> new Refusal(Reason.NOT_FOUND, "the tenant has been removed"));
  }

  private List<Account> accounts(Route route, ByteString from, int limit) {
    CatalogQuery.ListAccounts.Builder query =
        CatalogQuery.ListAccounts.newBuilder()
            .setFrom(from)
            .setLimit(limit)
            .setSteadyMillis(catalog.clock().steadyMillis());
    return catalog.query(route, CatalogQuery.newBuilder().setAccounts(query)).getAccountsList();
  }

  private static Map<String, @Nullable Object> describe(Account account) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("name", account.getTenant().getName());
    // A name may be used again after a removal, with a new meter.
    json.put("id", Bytes.hex(account.getTenant().getId()));
    json.put("zone", account.getTenant().getZone());
    json.putAll(usageOf(account));
    return json;
  }

  private static Map<String, @Nullable Object> usageOf(Account account) {
    Usage usage = account.getUsage();
    Meter meter = account.getMeter();
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("logicalBytes", usage.getLogicalBytes());
    json.put("objects", usage.getObjects());
    json.put("buckets", usage.getBuckets());
    json.put("uploads", usage.getUploads());
    json.put("uploadBytes", usage.getPartBytes());
    json.putAll(TenantSettings.write(account.getTenant()));
    json.put("byteHours", meter.getByteHours());
    json.put("requests", meter.getRequests());
    json.put("bytesIn", meter.getBytesIn());
    json.put("bytesOut", meter.getBytesOut());
    return json;
  }
}
