package dev.hapax.ingest.front.rest.access;

import dev.hapax.api.AccessKeyApi;
import dev.hapax.api.Param;
import dev.hapax.api.json.Json;
import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Route;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.rest.RestRequest;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.protocol.Enums;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.catalog.CatalogCommand;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.catalog.CatalogResult;
import dev.hapax.protocol.catalog.Credential;
import dev.hapax.protocol.catalog.Scope;
import dev.hapax.protocol.catalog.Tenant;
import dev.hapax.protocol.failure.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A tenant's keys, for the tenant and for the operator. Each is a token for REST and an access key
 * for S3, with the same limits.
 */
public record AccessKeyRoutes(
    Accounts accounts, Authenticator authenticator, Admission admission, CatalogClient catalog)
    implements Router.Routes {
  /** The limit lets one answer list all of a tenant's 1,000 keys. */
  private static final int MAX_SCOPE_BYTES = 8 * 1024;

  /** A key outlasts its maker's account at the identity provider by no more than this. */
  private static final Duration RENEW_WITHIN = Duration.ofDays(1);

  @Override
  public void addTo(Router router) {
    router.json(AccessKeyApi.IDENTITY, this::identify);
    router.json(AccessKeyApi.CREATE_ACCESS_KEY, this::create);
    router.json(AccessKeyApi.ACCESS_KEYS, this::list);
    router.empty(AccessKeyApi.REVOKE_ACCESS_KEY, this::revoke);
    router.json(AccessKeyApi.RENEW_ACCESS_KEY, this::renew);
    router.json(AccessKeyApi.CREATE_TENANT_ACCESS_KEY, this::create);
    router.json(AccessKeyApi.TENANT_ACCESS_KEYS, this::list);
    router.empty(AccessKeyApi.REVOKE_TENANT_ACCESS_KEY, this::revoke);
  }

  private AccessKeyApi.Identity identify(RestRequest<Void> request) {
    Optional<Caller> caller = request.tenant();
    return new AccessKeyApi.Identity(
        request.isOperator(),
        caller.map(it -> admission.tenantOf(it).getName()).orElse(null),
        caller.filter(it -> !it.isFederated()).map(Caller::keyId).orElse(null),
        limitsOf(Optional.empty(), caller.map(Caller::scope).orElse(Scope.getDefaultInstance())));
  }

  /** Returns a tenant's key without limits, or the operator acting for the tenant in the path. */
  private Caller keyAdministrator(RestRequest<?> request) {
    if (!request.isOperator()) {
      request.caller().requireNoLimits();
      return request.caller();
    }
    Tenant tenant = accounts.tenant(request.get(Param.TENANT));
    request.exchange().note("tenant", tenant.getName());
    // The catalog would answer 401, as if the operator's own token were bad.
    if (tenant.getRemoved()) {
      throw new Refusal(Reason.NOT_FOUND, "the tenant " + tenant.getName() + " is being removed");
    }
    return new Caller(
        tenant.getId(), Route.of(tenant.getName()), Limits.OPERATOR, Scope.getDefaultInstance());
  }

  private AccessKeyApi.IssuedKey create(RestRequest<AccessKeyApi.KeyLimits> request) {
    Caller caller = keyAdministrator(request);
    AccessKeyApi.KeyLimits limits = request.body();
    Scope scope = scopeOf(limits);
    CatalogResult usage =
        catalog.query(caller.route(), CatalogQuery.newBuilder().setUsage(caller.tenantId()));
    Accounts.Issued issued = accounts.issue(usage.getTenant().getName(), caller.tenantId(), scope);
    Credential.Builder key = issued.credential().toBuilder().setLabel(limits.label().orElse(""));
    if (caller.isFederated()) {
      key.setSubject(caller.subject()).setRenewByMillis(nextRenewal());
    }
    catalog.run(
        caller.route(),
        CatalogCommand.newBuilder().setAddCredential(key).setAskedBy(caller.keyId()));
    request.exchange().note("created", key.getKeyId());
    request.exchange().setHeader("Cache-Control", "no-store");
    return new AccessKeyApi.IssuedKey(
        describe(key.build()), issued.access().secretAccessKey(), issued.access().token());
  }

  private AccessKeyApi.KeyList list(RestRequest<Void> request) {
    Caller caller = keyAdministrator(request);
    CatalogResult found =
        catalog.query(caller.route(), CatalogQuery.newBuilder().setCredentials(caller.tenantId()));
    return new AccessKeyApi.KeyList(
        found.getCredentialsList().stream()
            .sorted(Comparator.comparingLong(Credential::getCreatedMillis))
            .map(AccessKeyRoutes::describe)
            .toList());
  }

  private AccessKeyApi.AccessKey renew(RestRequest<Void> request) {
    Caller caller = request.caller();
    Refusal.forbidUnless(caller.isFederated(), "renewing a key needs an OIDC token");
    String id = request.get(Param.ID);
    Credential key =
        catalog.query(caller.route(), CatalogQuery.newBuilder().setCredential(id)).getCredential();
    if (!key.getTenantId().equals(caller.tenantId())) {
      throw new Refusal(Reason.NOT_FOUND, "the tenant has no such key");
    }
    Scope bound = Authenticator.boundScopeOf(key);
    if (bound.hasExpiresMillis() && bound.getExpiresMillis() <= System.currentTimeMillis()) {
      throw new Refusal(
          Reason.CONFLICT, "the key is past the expiry that it was made with; make another");
    }
    CatalogCommand.RenewCredential.Builder renewal =
        CatalogCommand.RenewCredential.newBuilder()
            .setTenantId(caller.tenantId())
            .setKeyId(id)
            .setSubject(caller.subject())
            .setRenewByMillis(nextRenewal());
    catalog.run(caller.route(), CatalogCommand.newBuilder().setRenewCredential(renewal));
    authenticator.forget(id);
    request.exchange().note("renewed", id);
    return describe(key.toBuilder().setRenewByMillis(renewal.getRenewByMillis()).build());
  }

  private static long nextRenewal() {
    return System.currentTimeMillis() + RENEW_WITHIN.toMillis();
  }

  private void revoke(RestRequest<Void> request) {
    Caller caller = keyAdministrator(request);
    String id = request.get(Param.ID);
    try {
      accounts.revoke(caller.route(), caller.tenantId(), id, caller.keyId());
    } finally {
      // A revocation that fails late has ended the key all the same.
      authenticator.forget(id);
    }
    request.exchange().note("revoked", id);
  }

  private static Scope scopeOf(AccessKeyApi.KeyLimits limits) {
    Scope.Builder scope = Scope.newBuilder();
    distinct(limits.buckets()).forEach(it -> scope.addBuckets(Names.bucket(it)));
    distinct(limits.prefixes()).forEach(it -> scope.addPrefixes(Names.keySized(it, "a prefix")));
    distinct(limits.actions())
        .forEach(it -> scope.addActions(Json.constant(Scope.Action.class, it)));
    limits.expires().ifPresent(it -> scope.setExpiresMillis(it.toEpochMilli()));
    // An empty prefix may be a script's unset variable, and must not open everything.
    Refusal.require(!scope.getPrefixesList().contains(""), "prefixes cannot hold an empty one");
    Refusal.require(
        !scope.hasExpiresMillis() || scope.getExpiresMillis() > System.currentTimeMillis(),
        "expires must be a time in the future");
    Refusal.require(
        scope.build().getSerializedSize() <= MAX_SCOPE_BYTES,
        "a key's buckets and prefixes have at most 8 KiB together");
    return scope.build();
  }

  private static Stream<String> distinct(Optional<List<String>> list) {
    return list.stream().flatMap(List::stream).distinct();
  }

  private static AccessKeyApi.AccessKey describe(Credential key) {
    Optional<Credential> renewable = Optional.of(key).filter(Credential::hasRenewByMillis);
    return new AccessKeyApi.AccessKey(
        key.getKeyId(),
        Instant.ofEpochMilli(key.getCreatedMillis()),
        limitsOf(Optional.of(key.getLabel()), Authenticator.scopeOf(key)),
        renewable.map(Credential::getSubject),
        renewable.map(Authenticator::boundScopeOf).flatMap(AccessKeyRoutes::expiryOf));
  }

  private static AccessKeyApi.KeyLimits limitsOf(Optional<String> label, Scope scope) {
    return new AccessKeyApi.KeyLimits(
        label,
        unlessEmpty(scope.getBucketsList()),
        unlessEmpty(scope.getPrefixesList()),
        unlessEmpty(scope.getActionsList().stream().map(Enums::dashed).toList()),
        expiryOf(scope));
  }

  private static Optional<List<String>> unlessEmpty(List<String> list) {
    return list.isEmpty() ? Optional.empty() : Optional.of(list);
  }

  private static Optional<Instant> expiryOf(Scope scope) {
    return Optional.of(Instant.ofEpochMilli(scope.getExpiresMillis()))
        .filter(_ -> scope.hasExpiresMillis());
  }
}
