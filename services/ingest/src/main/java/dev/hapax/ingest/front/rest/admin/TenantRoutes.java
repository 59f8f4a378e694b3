package dev.hapax.ingest.front.rest.admin;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.hapax.api.Param;
import dev.hapax.api.TenantApi;
import dev.hapax.api.json.Json;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Route;
import dev.hapax.cluster.upkeep.Upkeep;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.rest.RestRequest;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The routes for tenants, their limits and their usage. A tenant sees only its own usage. */
public record TenantRoutes(
    CatalogClient catalog, Accounts accounts, Admission admission, Upkeep upkeep)
    implements Router.Routes {
  @Override
  public void addTo(Router router) {
    router.json(TenantApi.USAGE, this::ownUsage);
    router.json(TenantApi.CREATE_TENANT, this::create);
    router.json(TenantApi.LIST_TENANTS, this::list);
    router.json(TenantApi.SHOW_TENANT, this::show);
    router.json(TenantApi.CHANGE_TENANT, this::change);
    router.empty(TenantApi.REMOVE_TENANT, this::remove);
    router.json(TenantApi.ROTATE_TENANT_KEY, this::rotateKey);
  }

  private TenantApi.Usage ownUsage(RestRequest<Void> request) {
    Caller caller = request.caller();
    caller.requireEveryBucket();
    CatalogQuery.Builder query = CatalogQuery.newBuilder().setUsage(caller.tenantId());
    return usageOf(account(catalog.query(caller.route(), query).getTenant()));
  }

  private TenantApi.TenantSecrets create(RestRequest<TenantApi.NewTenant> request) {
    TenantApi.NewTenant body = request.body();
    Tenant limits = changeOf(body.limits()).getTenant();
    Accounts.Access access = accounts.createTenant(body.name(), body.zone(), limits);
    request.exchange().note("created", access.name());
    noteLimits(request, limits);
    request.exchange().setHeader("Cache-Control", "no-store");
    return new TenantApi.TenantSecrets(
        access.name(), access.token(), access.accessKeyId(), access.secretAccessKey());
  }

  private TenantApi.TenantPage list(RestRequest<Void> request) {
    int limit = request.limit();
    ByteString from = Bytes.successor(ByteString.copyFromUtf8(request.get(Param.AFTER)));
    admission.report();
    List<Account> found =
        catalog.partitions().stream()
            .flatMap(route -> accounts(route, from, limit + 1).stream())
            .sorted(Comparator.comparing(it -> it.getTenant().getName()))
            .toList();
    return new TenantApi.TenantPage(
        found.stream().limit(limit).map(TenantRoutes::describe).toList(),
        found.size() > limit ? found.get(limit - 1).getTenant().getName() : null);
  }

  private TenantApi.Tenant show(RestRequest<Void> request) {
    Tenant tenant = accounts.tenant(request.get(Param.TENANT));
    admission.report();
    return describe(account(tenant));
  }

  private TenantApi.Tenant change(RestRequest<TenantApi.TenantLimits> request) {
    CatalogCommand.ChangeTenant.Builder change = changeOf(request.body());
    Tenant tenant = accounts.tenant(request.get(Param.TENANT));
    change.getTenantBuilder().setId(tenant.getId());
    catalog.run(Route.of(tenant.getName()), CatalogCommand.newBuilder().setChangeTenant(change));
    Account changed = account(tenant);
    admission.update(changed.getTenant());
    noteLimits(request, changed.getTenant());
    return describe(changed);
  }

  private void remove(RestRequest<Void> request) {
    boolean bypass = request.flag(Param.BYPASS_GOVERNANCE);
    accounts.remove(
        accounts.tenant(request.get(Param.TENANT)),
        bypass ? CatalogCommand.Bypass.GOVERNANCE : CatalogCommand.Bypass.NO_LOCK);
  }

  private TenantApi.RotatedKey rotateKey(RestRequest<?> request) {
    Tenant tenant = accounts.tenant(request.get(Param.TENANT));
    return new TenantApi.RotatedKey(tenant.getName(), upkeep.rotateKey(tenant));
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

  /** Names each field that the body has. A null one stays unset, which lifts that limit. */
  private static CatalogCommand.ChangeTenant.Builder changeOf(TenantApi.TenantLimits limits) {
    CatalogCommand.ChangeTenant.Builder change = CatalogCommand.ChangeTenant.newBuilder();
    Map<String, @Nullable Object> given = Json.fieldsOf(limits);
    for (FieldDescriptor field : Tenant.getDescriptor().getFields()) {
      Object value = given.get(field.getJsonName());
      if (value != null) {
        change.addFieldNumbers(field.getNumber());
        Optional<?> setting = value instanceof Optional<?> limit ? limit : Optional.of(value);
        setting.ifPresent(it -> change.getTenantBuilder().setField(field, it));
      }
    }
    return change;
  }

  private static void noteLimits(RestRequest<?> request, Tenant tenant) {
    Map<String, @Nullable Object> fields =
        Json.fieldsOf(usageOf(Account.newBuilder().setTenant(tenant).build()));
    fields.keySet().retainAll(Json.namesOf(TenantApi.TenantLimits.class));
    request.exchange().note("settings", fields.toString());
  }

  private static TenantApi.Tenant describe(Account account) {
    Tenant tenant = account.getTenant();
    return new TenantApi.Tenant(
        tenant.getName(), Bytes.hex(tenant.getId()), tenant.getZone(), usageOf(account));
  }

  private static TenantApi.Usage usageOf(Account account) {
    Usage usage = account.getUsage();
    Tenant tenant = account.getTenant();
    Meter meter = account.getMeter();
    return new TenantApi.Usage(
        usage.getLogicalBytes(),
        usage.getObjects(),
        usage.getBuckets(),
        usage.getUploads(),
        usage.getPartBytes(),
        tenant.hasQuotaBytes() ? tenant.getQuotaBytes() : null,
        tenant.hasQuotaObjects() ? tenant.getQuotaObjects() : null,
        tenant.hasRequestsPerSecond() ? tenant.getRequestsPerSecond() : null,
        tenant.hasBytesPerSecond() ? tenant.getBytesPerSecond() : null,
        tenant.hasConcurrentRequests() ? tenant.getConcurrentRequests() : null,
        tenant.getSuspended(),
        meter.getByteHours(),
        meter.getRequests(),
        meter.getBytesIn(),
        meter.getBytesOut());
  }
}
